import { total } from './src/cart.js';

const items = [{ price: 1250, quantity: 2 }, { price: 500, quantity: 1 }];
const checks = [
  ['an empty cart is free', total([]), 0],
  ['quantities add up', total(items), 3000],
  ['a coupon takes 10% off', total(items, { percent: 10 }), 2700],
];

for (const [name, actual, expected] of checks) {
  if (actual === expected) {
    console.log(`\x1b[32mpass\x1b[0m ${name}`);
  } else {
    console.log(`\x1b[1;31mFAIL\x1b[0m ${name}: expected \x1b[32m${expected}\x1b[0m, got \x1b[31m${actual}\x1b[0m`);
    process.exitCode = 1;
  }
}
