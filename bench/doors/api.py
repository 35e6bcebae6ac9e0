"""The HTTP API, and the OpenAI-compatible one."""

from doors import MEMORY, SQL, Material, Steps
from harness import Setup
from inputs import QUESTION
from serving import served


def steps(setup: Setup, material: Material) -> Steps:
    with served(setup, {}) as server:
        files, collections = material.contents(), []
        yield "add and index", lambda: collections.append(server.collection("Papers", files))

        scope, collection = {"collections": collections}, f"collections/{collections[0]}"
        asking = {"question": QUESTION, **scope}
        completing = {"model": "Papers", "messages": [{"role": "user", "content": QUESTION}]}
        chat = f"chats/{server.call('chats', {})['id']}/messages"
        yield "ask", lambda: server.send("ask", asking)
        yield "ask through /v1", lambda: server.send("/v1/chat/completions", completing)
        yield "chat", lambda: server.send(chat, asking)
        yield "search", lambda: server.send("search", {"query": QUESTION, **scope})
        yield "sql", lambda: server.send("sql", {"sql": SQL, **scope})
        yield "read", lambda: server.send("read?name=papers.pdf", files["papers.pdf"])
        yield "scan", lambda: [server.send(f"scan?name={name}", files[name]) for name in files]
        yield "list sources", lambda: server.send(f"{collection}/sources")

        [offer] = server.call(f"{collection}/sources?name=offer.txt")["items"]
        yield "release", lambda: server.send(f"revisions/{offer['revision_id']}/release", {}, "PUT")

        server.allow_notes()
        notebook = server.call("notebooks", {"name": "Findings"})["id"]

        def save_note() -> str:
            [draft] = server.call("ask", {**asking, "save_to": notebook})["pending"]
            approval = f"approvals/{draft['id']}"
            seen = {"fingerprint": server.call(approval)["fingerprint"]}
            server.send(f"{approval}/decision", {**seen, "decision": "approve"})
            return server.send(f"{approval}/commit", {**seen, "idempotency_key": draft["id"]})

        yield "ask and save a note", save_note
        yield "remember", lambda: server.send("memory", {"text": MEMORY})
        yield "delete", lambda: server.send(collection, method="DELETE")
