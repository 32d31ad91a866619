import { configureStore, createSlice } from "@reduxjs/toolkit";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Provider } from "react-redux";
import { legacy_createStore } from "redux";
import { create } from "zustand";
import { devtools } from "zustand/middleware";

const cart = createSlice({ name: "cart", initialState: { items: 0 }, reducers: { add: (state) => void state.items++ } });
const toolkit = configureStore({ reducer: { cart: cart.reducer }, devTools: { name: "shop" } });
const plainRedux = legacy_createStore((state = { votes: 0 }, { type }) => (type === "vote" ? { votes: state.votes + 1 } : state));
const useBears = create((set) => ({ bears: 0, add: () => set({ bears: 1 }) }));
const useFish = create(devtools((set) => ({ fish: 0, add: () => set({ fish: 1 }) }), { name: "pond" }));
const useOwls = create(devtools((set) => ({ owls: 0, add: () => set({ owls: 1 }) })));
const useMice = create(devtools((set) => ({ mice: 0, add: () => set({ mice: 1 }) })));

export function Stores() {
  const addBear = useBears((state) => state.add);
  const addFish = useFish((state) => state.add);
  const [enabled, enable] = useState(false);
  useQuery({ queryKey: ["user", 7], queryFn: async () => (await fetch("/api/user")).json(), enabled });
  return (
    <Provider store={toolkit}>
      <Provider store={plainRedux}>
        <button onClick={() => toolkit.dispatch(cart.actions.add())}>Toolkit</button>
        <button onClick={() => plainRedux.dispatch({ type: "vote" })}>Redux</button>
        <button onClick={addBear}>Zustand</button>
        <button onClick={addFish}>Devtools</button>
        <button onClick={() => [useOwls, useMice].forEach((store) => store.getState().add())}>Unnamed</button>
        <button onClick={() => enable(true)}>Query</button>
      </Provider>
    </Provider>
  );
}
