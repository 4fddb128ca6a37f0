// Fastify's own schema compilers, put off until a route is first called. Compiling them all takes half of a start.
import AjvCompiler from '@fastify/ajv-compiler';
import { SerializerSelector } from '@fastify/fast-json-stringify-compiler';
import type { FastifyServerOptions } from 'fastify';
import { failureOf, unsafeNumberIn } from './bad-input.js';

const [validators, serializers] = [AjvCompiler(), SerializerSelector()];

function buildValidator(...options: Parameters<typeof validators>) {
  return (route: Parameters<ReturnType<typeof validators>>[0]) => {
    let validate: ReturnType<ReturnType<typeof validators>> | undefined;
    return (data: unknown): true | { error: Error } => {
      validate ??= validators(...options)(route);
      const error = validate(data) === true ? unsafeNumberIn(data) : failureOf(validate.errors ?? []);
      return error ? { error } : true;
    };
  };
}

function buildSerializer(...options: Parameters<typeof serializers>) {
  return (route: Parameters<ReturnType<typeof serializers>>[0]) => {
    let serialize: ((data: unknown) => string) | undefined;
    return (data: unknown): string => {
      serialize ??= serializers(...options)(route);
      return serialize(data);
    };
  };
}

export const lazyCompilers = {
  compilersFactory: { buildValidator, buildSerializer },
} as FastifyServerOptions['schemaController'];
