/** An editor with the given unsaved texts, by absolute path, and a user who gives `answer`. */
export function fakeDesk({ answer = null, unsaved = {} } = {}) {
  const asked = [];
  return {
    asked,
    texts: unsaved,
    unsaved: async (file) => (file in unsaved ? Buffer.from(unsaved[file]) : null),
    async replaceUnsaved(file, bytes) {
      unsaved[file] = String(bytes);
      return false;
    },
    async ask(questions) {
      asked.push(...questions.map(({ path, reason }) => `${path}: ${reason}`));
      return answer;
    },
  };
}
