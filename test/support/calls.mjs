export const read = (path, args) => ({ tool: 'read', args: { path, ...args } });
export const search = (args) => ({ tool: 'search', args });
export const write = (path, content) => ({ tool: 'write', args: { path, content } });
export const edit = (path, old_string, new_string, args) => ({
  tool: 'edit',
  args: { path, old_string, new_string, ...args },
});
export const patch = (...lines) => ({
  tool: 'apply_patch',
  args: { input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') },
});

/** Runs the calls as one reply and returns their results, in the order of the calls. */
export async function resultsOf(project, calls, ...flags) {
  const { json } = await project.run([{ calls }, { text: 'Done.' }], ...flags);
  const results = project.results(json.id);
  const reply = project.events(json.id).find(({ type }) => type === 'assistant.message');
  return reply.calls.map(({ id }) => results.find(({ callId }) => callId === id));
}
