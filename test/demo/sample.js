// The demo's repository, and the settings that put the demo agent in charge of it.
import fs from 'node:fs';
import path from 'node:path';
import { gitRepository, readText, tempFolder, writeFiles } from '../support/folders.js';

export const CART = 'src/cart.js';
export const BUG = '  return Math.round(sum * (1 - coupon.percent));';
export const FIX = '  return Math.round(sum * (1 - coupon.percent / 100));';
const COMMITTED = 'export function total(items) {\n  return subtotal(items);\n}\n';

/** A copy of sample/ in which coupons, and their bug, are not committed yet. */
export function createSample() {
  const folder = path.join(tempFolder(), 'shop');
  fs.cpSync(path.join(import.meta.dirname, 'sample'), folder, { recursive: true });
  const cart = readText(folder, CART);
  gitRepository({ [CART]: cart.replace(/export function total[^]*/, COMMITTED) }, folder);
  writeFiles(folder, { [CART]: cart });
  return folder;
}

export function demoSettings() {
  const args = [path.join(import.meta.dirname, 'agent.js'), tempFolder()];
  return {
    'parley.agents': { demo: { name: 'Demo Agent (scripted)', command: process.execPath, args } },
    'parley.defaultAgent': 'demo',
  };
}
