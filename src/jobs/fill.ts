/** Fills the `{{name}}` places of a prompt. It is one pass, so a value that looks like a place stays as it is. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => values[name]!);
}
