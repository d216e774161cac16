import type { InstructionFile, Instructions } from './load.ts';

/** Stands before a file's text. Finding it in the conversation shows that the model still has the file. */
export const headingOf = ({ name }: InstructionFile): string => `<instructions file=${JSON.stringify(name)}>`;

/** The files for the model. One that does not fit in `room` characters is only named, since half a rule misleads. */
export function instructionsText(
  { files, problems }: Instructions,
  room: number,
): { text: string; problems: string[] } {
  const tooLong: string[] = [];
  let left = room;
  const blocks = files.map((file) => {
    const fits = file.text.length <= left;
    if (fits) left -= file.text.length;
    else tooLong.push(`${file.name} is only named to the model: instructions get ${room} characters in all.`);
    return `${headingOf(file)}\n${fits ? file.text : 'Too long to include. Read this file.'}\n</instructions>`;
  });
  return { text: blocks.join('\n'), problems: [...problems, ...tooLong] };
}
