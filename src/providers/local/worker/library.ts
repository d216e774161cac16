// The part of node-llama-cpp that is used. Its own types are not at hand, as it is installed only on demand.

export type Schema = Record<string, unknown>;
export type Functions = Record<string, { description: string; params: Schema }>;

export type Segment = string | { type: 'segment'; segmentType: string; text: string };
export type Call = {
  type: 'functionCall';
  name: string;
  params: unknown;
  result: string;
  rawCall?: unknown;
  startsNewChunk: boolean;
};
export type HistoryItem = { type: 'system' | 'user'; text: string } | { type: 'model'; response: (Segment | Call)[] };

export type Prompt = { chatHistory: HistoryItem[]; availableFunctions?: Functions; documentFunctionParams: boolean };

export type ChatWrapper = {
  generateContextState(prompt: Prompt): { contextText: { tokenize(tokenizer: unknown): number[] } };
  generateFunctionCallResult(name: string, params: unknown, result: string): unknown;
  _generateFunctionCallResult(name: string, params: unknown, result: string): unknown;
};

export type Sequence = {
  contextSize: number;
  nextTokenIndex: number;
  tokenMeter: { usedInputTokens: number; usedOutputTokens: number };
  adaptStateToTokens(tokens: number[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
};

export type Response = {
  fullResponse: Segment[];
  functionCalls?: { params: unknown; raw: unknown }[];
  metadata: { stopReason: string };
};

export type Chat = {
  chatWrapper: ChatWrapper;
  sequence: Sequence;
  model: { tokenizer: unknown };
  generateResponse(history: HistoryItem[], options: object): Promise<Response>;
};

type LoadedModel = {
  trainContextSize: number;
  createContext(options: object): Promise<{ getSequence(): Sequence }>;
};

type Llama = { cpuMathCores: number; loadModel(options: object): Promise<LoadedModel> };

export type Library = {
  getLlama(options: object): Promise<Llama>;
  LlamaChat: new (options: { contextSequence: Sequence }) => Chat;
  InsufficientMemoryError: new () => object;
};
