import Type from './typebox.js';

/** For lists that come newest first. */
export const paging = {
  before: Type.Integer({ minimum: 1, default: Number.MAX_SAFE_INTEGER, description: 'Only ids below this' }),
  limit: Type.Integer({ minimum: 1, maximum: 1000, default: 100 }),
};
