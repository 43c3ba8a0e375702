interface Window {
  /** The loader that Go's wasm_exec.js defines. */
  Go: new () => {
    importObject: WebAssembly.Imports;
    run(instance: WebAssembly.Instance): Promise<void>;
  };
}
