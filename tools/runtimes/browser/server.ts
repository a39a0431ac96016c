import script from "./page.js" with { type: "text" };

/** Isolation gives the page its finest clock. */
const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

/**
 * Serves page.js on loopback, under a secret path, until `owner` ends. It takes one socket from that
 * page, and refuses everything after that.
 */
export function servePage(owner: DisposableStack): { url: string; connected: Promise<WebSocket> } {
  const path = `/${crypto.randomUUID()}/`;
  const connected = Promise.withResolvers<WebSocket>();
  const { signal } = owner.adopt(new AbortController(), (it) => it.abort());
  let accepted: WebSocket | undefined;
  owner.defer(() => accepted?.close());

  function respond(request: Request): Response {
    const { headers } = request;
    // The request's URL has its Host, so a name that was made to resolve to loopback fails here.
    if (!accepted && request.url === url) {
      const page = `<!doctype html><title>kgauge</title><script type="module">${script}</script>`;
      return new Response(page, { headers: PAGE_HEADERS });
    }
    const isOwnSocket = request.url === `${url}socket` && headers.get("origin") === origin &&
      headers.get("upgrade")?.toLowerCase() === "websocket";
    if (accepted || !isOwnSocket) return new Response(null, { status: 403 });
    // Deno may compute a reference for minutes without answering, which is no reason to hang up.
    const { socket, response } = Deno.upgradeWebSocket(request, { idleTimeout: 0 });
    socket.onopen = () => connected.resolve(socket);
    accepted = socket;
    return response;
  }

  const { addr } = Deno.serve({ hostname: "127.0.0.1", port: 0, signal, onListen() {} }, respond);
  const origin = `http://127.0.0.1:${addr.port}`;
  const url = origin + path;
  return { url, connected: connected.promise };
}
