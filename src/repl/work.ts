// Everything that the first frame does not need, loaded in one piece after it.
export { offerPlan } from './carry-out.ts';
export { openConversation, sayHowToResume } from './conversation.ts';
export { interpret } from './interpret.ts';
