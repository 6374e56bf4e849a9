import type { Cost, Tokens } from './thread.ts';

export function addCost(total: Cost | null | undefined, more: Cost): Cost {
  return total?.currency === more.currency ? { ...more, amount: total.amount + more.amount } : more;
}

export function addTokens(sum: Tokens | null | undefined, more: Tokens): Tokens {
  if (!sum) return more;
  return { input: sum.input + more.input, output: sum.output + more.output, total: sum.total + more.total };
}
