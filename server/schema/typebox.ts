// TypeBox is over 600 modules, and loading them costs a quarter of a second at each start. So the server imports it
// only through this file, which the build turns into one bundle.
export { default, type Static, type TProperties, type TSchema, type TStringOptions } from 'typebox';
export { Check } from 'typebox/value';
