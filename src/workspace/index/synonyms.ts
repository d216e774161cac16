import { termOf } from './terms.ts';

// Words that programmers use for one another, in any kind of project.
const GROUPS =
  `delete remove erase unlink, create make new build, get fetch load read retrieve, find search locate lookup,
  save store write persist, start begin launch spawn, stop end close terminate kill, finish complete done end,
  cancel abort, check validate verify, show display print render list, run execute invoke call, change update modify,
  add insert append, convert transform translate, compute calculate, choose select pick, send emit dispatch post,
  error exception failure, folder directory dir, setting option config preference, argument parameter arg param,
  reply response result, message msg, request req, function func fn method, text string, number count, size length,
  limit maximum max, minimum min, wait delay sleep, repeat retry again loop, log trace debug, copy clone, merge combine,
  temporary temp tmp, database db, context ctx, login signin authenticate, initialize init setup`
    .split(',')
    .map((group) => group.trim().split(' ').map(termOf));

export const synonymsOf = (term: number): number[] => GROUPS.filter((group) => group.includes(term)).flat();
