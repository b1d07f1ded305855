"""Drives Devkit with the official Python MCP SDK, on each transport, with and without the handshake."""

import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.types import TextContent

DOCUMENT = Path(__file__).parent.parent / "examples" / "orchard.md"
LAST_JOB = "- Water the young trees\n"


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"expected {wanted!r}, found {found!r}")


async def call(client: Client, tool: str, **arguments: object) -> dict[str, Any]:
    result = await client.call_tool(tool, {"file": DOCUMENT.name, **arguments})
    block = result.content[0]
    envelope: dict[str, Any] = json.loads(block.text if isinstance(block, TextContent) else "")
    expect(result.is_error, "error" in envelope)
    return envelope


async def outline_read_and_edit(client: Client, root: Path) -> None:
    copy = Path(shutil.copy(DOCUMENT, root))
    async with client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        expect({"md_get_outline", "read", "w3m-dump"} - names, set())
        last = (await call(client, "md_get_outline"))["metadata"]["headings"][-1]
        expect((await call(client, "md_get_section", heading=last["text"]))["error_code"], "AMBIGUOUS_HEADING")
        section = await call(client, "md_get_section", heading=f"#{last['anchor']}")
        expect(section["content"] + "\n", f"### Jobs\n\n{LAST_JOB}")
        version = section["metadata"]["version"]
        await call(client, "md_upsert_section", heading="Summer > Jobs", content="- Rest", if_match=version)
        expect(copy.read_text(), DOCUMENT.read_text().replace(LAST_JOB, "- Rest\n"))


@contextmanager
def gateway(program: str, root: Path) -> Iterator[str]:
    command = [program, "--http", "--address", "127.0.0.1:0", "--log-format", "json", str(root)]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            yield "http://" + json.loads(next(iter(process.stderr or [])))["address"]
        finally:
            process.terminate()


async def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as folder, gateway(program, Path(folder)) as url:
        for mode in ("legacy", "auto"):
            clients = {
                "stdio": Client(StdioServerParameters(command=program, args=[folder]), mode=mode),
                "streamable HTTP": Client(f"{url}/mcp", mode=mode),
                "SSE": Client(sse_client(f"{url}/sse"), mode=mode),
            }
            for transport, client in clients.items():
                await asyncio.wait_for(outline_read_and_edit(client, Path(folder)), timeout=60)
                print(f"{transport}, {mode}: ok")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
