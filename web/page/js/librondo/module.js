// Calling librondo's WebAssembly module: strings in, replies and errors out.

/** @typedef {number | bigint | string | Uint8Array} Argument */

const ERROR_BYTES = 1024;
const MESSAGE_OFFSET = 4;
const POINTER_BYTES = 4;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** What librondo refused, in its own words. */
export class RondoError extends Error {}

/**
 * Text as an argument that becomes a pointer and a length. A plain string becomes a C string.
 * @param {string} text
 */
export const bytes = (text) => encoder.encode(text);

export class Module {
  /** @type {Record<string, any>} */
  #exports = {};
  /** @type {any[]} The reply being built, then each object or list that is open inside it. */
  #open = [];
  /** @type {Map<number, string>} Field names are string literals, so an address names one. */
  #names = new Map();
  #error = 0;
  #out = 0;

  /** @param {BufferSource} binary */
  static async from(binary) {
    const module = new Module();
    const { instance } = await WebAssembly.instantiate(binary, module.#imports());
    module.#exports = instance.exports;
    module.#exports._initialize();
    module.#error = module.#allocate(ERROR_BYTES);
    module.#out = module.#allocate(POINTER_BYTES);
    return module;
  }

  static async load() {
    const response = await fetch(new URL("../../rondo.wasm", import.meta.url));
    if (!response.ok) throw new Error(`rondo.wasm: HTTP ${response.status}`);
    return Module.from(await response.arrayBuffer());
  }

  /**
   * Call a function that cannot fail, and give what it returns.
   * @param {string} name
   * @param {Argument[]} args
   * @returns {number}
   */
  call(name, ...args) {
    /** @type {number[]} */
    const borrowed = [];
    const copy = (/** @type {Uint8Array} */ data) => {
      const at = this.#allocate(data.length + 1);
      borrowed.push(at);
      this.#memory().set(data, at);
      this.#memory()[at + data.length] = 0;
      return at;
    };
    try {
      const words = args.flatMap((arg) => {
        if (typeof arg === "string") return [copy(bytes(arg))];
        return arg instanceof Uint8Array ? [copy(arg), arg.length] : [arg];
      });
      this.#open = [{}];
      return this.#exports[name](...words);
    } finally {
      borrowed.forEach((at) => this.#exports.free(at));
    }
  }

  /**
   * Call a binding that cannot fail, and give its reply.
   * @param {string} name
   * @param {Argument[]} args
   */
  read(name, ...args) {
    this.call(name, ...args);
    return this.#open[0];
  }

  /**
   * Call a function whose last parameter is `err`, and give its reply or throw a RondoError.
   * @param {string} name
   * @param {Argument[]} args
   */
  ask(name, ...args) {
    if (this.call(name, ...args, this.#error) !== 0) {
      throw new RondoError(this.#text(this.#error + MESSAGE_OFFSET));
    }
    return this.#open[0];
  }

  /**
   * Call a function whose last parameters are `out` and `err`, and give the pointer it made.
   * @param {string} name
   * @param {Argument[]} args
   */
  make(name, ...args) {
    this.ask(name, ...args, this.#out);
    return new DataView(this.#exports.memory.buffer).getUint32(this.#out, true);
  }

  /** Growth detaches the buffer, so a view is never kept. */
  #memory() {
    return new Uint8Array(this.#exports.memory.buffer);
  }

  /** @param {number} size */
  #allocate(size) {
    const at = this.#exports.malloc(size) >>> 0;
    if (at === 0) throw new RondoError("out of memory");
    return at;
  }

  /**
   * @param {number} pointer
   * @param {number} [length] left out for a C string
   */
  #text(pointer, length) {
    const rest = this.#memory().subarray(pointer >>> 0);
    return decoder.decode(rest.subarray(0, length ?? rest.indexOf(0)));
  }

  /**
   * @param {number} nameAt
   * @param {unknown} value
   */
  #put(nameAt, value) {
    const parent = this.#open.at(-1);
    if (nameAt === 0) {
      parent.push(value);
    } else {
      const name = this.#names.get(nameAt) ?? this.#text(nameAt);
      this.#names.set(nameAt, name);
      parent[name] = value;
    }
    return value;
  }

  /** @returns {Record<string, Record<string, (...words: number[]) => unknown>>} */
  #imports() {
    // libc's snprintf links these in, and never calls them.
    const noFiles = () => {
      throw new Error("librondo has no files");
    };
    return {
      wasi_snapshot_preview1: new Proxy({}, { get: () => noFiles }),
      reply: {
        object: (name) => this.#open.push(this.#put(name, {})),
        list: (name) => this.#open.push(this.#put(name, [])),
        end: () => this.#open.pop(),
        number: (name, number) => this.#put(name, number),
        flag: (name, flag) => this.#put(name, flag !== 0),
        bytes: (name, at, length) => this.#put(name, this.#text(at, length)),
        indexes: (name, at, count) =>
          this.#put(name, new Uint16Array(this.#exports.memory.buffer, at >>> 0, count).slice()),
      },
    };
  }
}
