// One reply from the loaded model.
import type { ToolSpec } from '../../../journal/messages.ts';
import type { Generate, Generated, Piece } from '../messages.ts';
import { Failure } from './failure.ts';
import { grammarSchema, withoutPlaceholders } from './grammar.ts';
import { historyOf, verbatimOf } from './history.ts';
import type { Chat, ChatWrapper, Functions, Schema, Sequence } from './library.ts';

// What Qwen advises for code. A penalty on repetition would spoil text that must be copied exactly.
const SAMPLING = { temperature: 0.6, topP: 0.95, topK: 20, repeatPenalty: false };
const SMALLEST_REPLY = 128;
/** For the markup that the library adds around thoughts and calls. */
const MARGIN = 64;
const BATCH = 512;

const functionsOf = (tools: ToolSpec[], rewrite: (schema: Schema) => Schema): Functions | undefined =>
  tools.length === 0
    ? undefined
    : Object.fromEntries(
        tools.map((tool) => [tool.name, { description: tool.description, params: rewrite(tool.parameters) }]),
      );

/** The model reads the tools' own schemas, not the grammar's, and results as they are, not as quoted JSON. */
function adjustPrompt(wrapper: ChatWrapper, tools: ToolSpec[]): void {
  const { generateContextState } = Object.getPrototypeOf(wrapper) as ChatWrapper;
  const availableFunctions = functionsOf(tools, (schema) => schema);
  wrapper.generateContextState = (prompt) => generateContextState.call(wrapper, { ...prompt, availableFunctions });
  wrapper.generateFunctionCallResult = wrapper._generateFunctionCallResult;
}

/** Evaluates most of the prompt, in batches so that it can be interrupted. Returns the tokens that were kept. */
async function readPrompt(sequence: Sequence, tokens: number[], signal: AbortSignal): Promise<number> {
  const before = sequence.tokenMeter.usedInputTokens;
  await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
  // A model with recurrent layers goes back to a checkpoint and evaluates from there.
  const kept = sequence.nextTokenIndex - (sequence.tokenMeter.usedInputTokens - before);
  for (let at = sequence.nextTokenIndex; at + BATCH + MARGIN < tokens.length; at += BATCH) {
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(at, at + BATCH));
    signal.throwIfAborted();
  }
  return Math.max(0, kept);
}

export async function generate(
  chat: Chat,
  { system, tools, messages, maxOutput, thoughtTokens }: Generate,
  signal: AbortSignal,
  onPiece: (piece: Piece) => void,
): Promise<Generated> {
  const { sequence, chatWrapper } = chat;
  const { contextSize, tokenMeter } = sequence;
  const overflow = new Failure('overflow', `The conversation does not fit the model's window of ${contextSize} tokens`);
  const filled = new AbortController();
  adjustPrompt(chatWrapper, tools);
  const chatHistory = historyOf(system, messages);
  const { contextText } = chatWrapper.generateContextState({ chatHistory, documentFunctionParams: true });
  const prompt = contextText.tokenize(chat.model.tokenizer);
  const room = contextSize - prompt.length - MARGIN;
  if (room < SMALLEST_REPLY) throw overflow;

  const cached = await readPrompt(sequence, prompt, signal);
  const outputBefore = tokenMeter.usedOutputTokens;
  const called: string[] = [];
  const response = await chat.generateResponse(chatHistory, {
    ...SAMPLING,
    signal: AbortSignal.any([signal, filled.signal]),
    maxTokens: Math.min(maxOutput ?? Math.ceil(contextSize / 4), room),
    budgets: { thoughtTokens, includeCurrentResponse: false },
    functions: functionsOf(tools, grammarSchema),
    documentFunctionParams: true,
    // Left to itself, the library would drop old messages without a word.
    contextShift: { strategy: () => filled.abort(overflow) },
    onResponseChunk: ({ segmentType, text }: { segmentType?: string; text: string }) =>
      onPiece({ type: segmentType === 'thought' ? 'thought' : 'text', text }),
    onFunctionCallParamsChunk({ callIndex, functionName: name }: { callIndex: number; functionName: string }) {
      if (callIndex === called.length) onPiece({ type: 'call', name });
      called[callIndex] = name;
    },
  });
  const schemaOf = (index: number): Schema => tools.find(({ name }) => name === called[index])?.parameters ?? {};
  const calls = response.functionCalls ?? [];
  return {
    type: 'generated',
    arguments: calls.map(({ params }, index) => JSON.stringify(withoutPlaceholders(params, schemaOf(index)))),
    wasCut: response.metadata.stopReason === 'maxTokens',
    replay: verbatimOf(response),
    tokens: { input: prompt.length, cached, output: tokenMeter.usedOutputTokens - outputBefore },
  };
}
