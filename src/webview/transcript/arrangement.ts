import { computed } from '@preact/signals';
import { loadedFrom, shape, thread } from '../replica.ts';
import { layOut } from './layout.ts';

export const layout = computed(() => (shape.value, layOut(thread.entries, loadedFrom.value)));
