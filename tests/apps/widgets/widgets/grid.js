import { AllCommunityModule, createGrid } from "ag-grid-community";

export function mount(app) {
  app.style.cssText = "height: 300px; width: 700px";
  const columnDefs = [{ field: "fruit" }, ...Array.from({ length: 30 }, (_, index) => ({ headerName: `Week ${index}`, valueGetter: () => "-" })), { field: "state" }];
  const rowData = [{ fruit: "Pear", state: "Overdue" }, { fruit: "Apple" }, { fruit: "Mango" }];
  createGrid(app, { columnDefs, rowData }, { modules: [AllCommunityModule] });
}
