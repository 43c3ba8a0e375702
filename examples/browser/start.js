// Starts the page's peer. All the rest is in Go.

try {
  const go = new window.Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("peer.wasm"), go.importObject);
  await go.run(instance);
} catch (error) {
  document.getElementById("status")?.replaceChildren(`Could not start: ${String(error)}`);
}
