import { DndContext, PointerSensor, closestCenter, useSensor, useSensors } from "@dnd-kit/core";
import { SortableContext, arrayMove, useSortable, verticalListSortingStrategy } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const NAMES = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter) => `Card ${letter}`);

function Card({ name }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id: name });
  const style = { height: 60, background: "#eee", userSelect: "none", transform: CSS.Transform.toString(transform), transition };
  return <div ref={setNodeRef} style={style} {...attributes} {...listeners}>{name}</div>;
}

function Board({ say, activationConstraint }) {
  const [names, setNames] = useState(NAMES);
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint }));
  const drop = ({ active, over }) => {
    setNames(arrayMove(names, names.indexOf(active.id), names.indexOf(over.id)));
    say(`${active.id} took the place of ${over.id}`);
  };
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={drop}>
      <SortableContext items={names} strategy={verticalListSortingStrategy}>
        {names.map((name) => <Card key={name} name={name} />)}
      </SortableContext>
    </DndContext>
  );
}

export function mount(app, say) {
  const activationConstraint = location.hash === "#hold" ? { delay: 250, tolerance: 5 } : { distance: 8 };
  createRoot(app).render(<Board say={say} activationConstraint={activationConstraint} />);
}
