<script setup>
import { defineStore } from "pinia";
import { ref } from "vue";
import Counter from "./Counter.vue";

const basket = defineStore("basket", { state: () => ({ items: [] }), getters: { size: (state) => state.items.length } })();
const said = ref("");

async function byFetch() {
  said.value = "Saved";
  await fetch("/api/save?status=500", { method: "POST" });
}

function byThrow() {
  said.value = "Saved";
  throw new Error("no address");
}
</script>

<template>
  <Counter label="Apples" />
  <button @click="basket.items.push('pear')">Pinia</button>
  <button @click="byFetch">Fetch</button>
  <button @click="byThrow">Throw</button>
  <p>{{ said }}</p>
</template>
