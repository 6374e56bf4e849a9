// A row is `{ name, unit, sizes?, values, most?, growth? }`: one value for each size, none of them over `most`, and
// the last at most `growth` times the first.

const number = (value) => value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 });

function cellsOf({ name, unit, sizes = [], values, most, growth }) {
  const grew = values.at(-1) / values[0];
  const targets = [most !== undefined && `≤ ${number(most)} ${unit}`.trim(), growth && `growth ≤ ${growth}`];
  const missed = Math.max(...values) > most || grew > growth;
  return [
    name,
    sizes.map(number).join(' / '),
    `${values.map(number).join(' / ')} ${unit}`.trim(),
    values.length > 1 && values.every((value) => value > 0) ? number(grew) : '',
    `${targets.filter(Boolean).join(', ')}${missed ? ' **missed**' : ''}`,
  ];
}

export function toMarkdown(rows) {
  const [head, ...body] = [['Measure', 'Sizes', 'Figures', 'Growth', 'Target'], ...rows.map(cellsOf)];
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((cells) => cells[column].length)));
  return [head, widths.map((width) => '-'.repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

/** Runs `measure` at each size, and returns a maker of rows from a field of its results. */
export async function atSizes(sizes, measure) {
  const results = [];
  for (const size of sizes) results.push(await measure(size));
  return (name, field, options) => ({
    name,
    unit: 'ms',
    sizes,
    values: results.map((result) => result[field]),
    ...options,
  });
}
