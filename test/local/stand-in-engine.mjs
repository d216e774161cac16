// A stand-in for node-llama-cpp, with no model in it. It takes its replies from script.json in $STAND_IN and logs
// there what it was asked. A token is a character. real-engine.mjs checks the same ground on the real library.
//
// A step: { thought?, text?, call?: [name, args], cut?, hang?, die?: signal }.
// For loading: { load?: 'damaged' | 'memory', trainContextSize? }.
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const scriptPath = join(process.env.STAND_IN, 'script.json');
const script = () => JSON.parse(readFileSync(scriptPath, 'utf8'));
const log = (entry) =>
  appendFileSync(join(process.env.STAND_IN, 'log.jsonl'), `${JSON.stringify({ pid: process.pid, ...entry })}\n`);

export class InsufficientMemoryError extends Error {}

const createSequence = (contextSize) => ({
  contextSize,
  held: [],
  nextTokenIndex: 0,
  tokenMeter: { usedInputTokens: 0, usedOutputTokens: 0 },
  async adaptStateToTokens(tokens) {
    this.nextTokenIndex = [...tokens, null].findIndex((token, at) => token !== this.held[at]);
    this.held = tokens;
  },
  async evaluateWithoutGeneratingNewTokens() {},
});

export const getLlama = async ({ logger }) => ({
  cpuMathCores: 1,
  async loadModel({ modelPath }) {
    log({ loaded: modelPath, key: process.env.DEVSTATION_API_KEY });
    const failure = script()[0]?.load;
    if (failure === 'damaged') {
      logger('error', 'llama_model_load: error loading model: tensor data is not within the file bounds');
      throw new Error('Failed to load model');
    }
    return {
      trainContextSize: script()[0]?.trainContextSize ?? 20_000,
      async createContext({ contextSize }) {
        if (failure === 'memory') throw new InsufficientMemoryError('A context size of 4096 is too large');
        return { getSequence: () => createSequence(contextSize.max) };
      },
    };
  },
});

class Wrapper {
  generateContextState({ chatHistory }) {
    return { contextText: { tokenize: () => [...JSON.stringify(chatHistory)] } };
  }
}

export class LlamaChat {
  model = {};
  chatWrapper = new Wrapper();

  constructor({ contextSequence }) {
    this.sequence = contextSequence;
  }

  async generateResponse(history, { signal, budgets, onResponseChunk, onFunctionCallParamsChunk }) {
    const [{ thought, text = '', call, cut, hang, die } = { text: 'Done.' }, ...rest] = script();
    writeFileSync(scriptPath, JSON.stringify(rest));
    if (thought) onResponseChunk({ segmentType: 'thought', text: thought });
    onResponseChunk({ text });
    log({ history, budgets, window: this.sequence.contextSize });
    if (die) process.kill(process.pid, die);
    // As the real library's threads do, this keeps the process alive.
    if (hang) setInterval(() => {}, 1000);
    if (hang) await once(signal, 'abort').then(() => signal.throwIfAborted());
    if (call) onFunctionCallParamsChunk({ callIndex: 0, functionName: call[0] });
    this.sequence.tokenMeter.usedOutputTokens += 7;
    return {
      fullResponse: [text],
      functionCalls: call && !cut ? [{ params: call[1], raw: ['as written'] }] : undefined,
      metadata: { stopReason: cut ? 'maxTokens' : 'eogToken' },
    };
  }
}
