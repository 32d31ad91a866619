<script setup>
import { ref } from "vue";

defineProps(["label"]);
const count = ref(0);
</script>

<template>
  <section>
    <button @click="count++">Count</button>
    <p>{{ label }}: {{ count }}</p>
  </section>
</template>
