// The models that devstation proposes: Apache-licensed, trained on tool calls, at four bits.
import { memoryBytes } from './machine.ts';

type LocalChoice = { name: string; source: string; bytes: number };

/** Best first. */
export const CHOICES: LocalChoice[] = [
  { name: 'qwen3.6-35b-a3b', source: 'unsloth/Qwen3.6-35B-A3B-GGUF:UD-Q4_K_M', bytes: 22.13e9 },
  { name: 'qwen3.5-9b', source: 'unsloth/Qwen3.5-9B-GGUF:Q4_K_M', bytes: 5.68e9 },
  { name: 'qwen3.5-4b', source: 'unsloth/Qwen3.5-4B-GGUF:Q4_K_M', bytes: 2.74e9 },
  { name: 'qwen3.5-2b', source: 'unsloth/Qwen3.5-2B-GGUF:Q4_K_M', bytes: 1.28e9 },
];

/** The rest is for the system, an editor, a browser and the project's own builds. */
const MEMORY_SHARE = 0.6;
const WINDOW_BYTES = 2e9;

/** Undefined when even the smallest would crowd this computer. */
export const proposeLocalModel = (): LocalChoice | undefined =>
  CHOICES.find(({ bytes }) => bytes + WINDOW_BYTES <= memoryBytes() * MEMORY_SHARE);
