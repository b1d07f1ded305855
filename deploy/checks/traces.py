"""Reading what `fixtures/receiver.py` has printed."""

from collections.abc import Callable, Iterator

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from checks.verdict import eventually, expect


def expect_crossing(log: Callable[[], str], trace: str) -> None:
    """Waits until, in one trace, each service has a span whose parent is one of the gateway's."""
    wanted = [("devkit", "devkit-files"), ("devkit", "devkit-markdown"), ("devkit", "devkit-web")]
    eventually(lambda: expect("the trace's hops", hops(log(), trace), wanted))


def hops(log: str, trace: str) -> list[tuple[str, str]]:
    found = [(program, span) for program, span in spans(log) if span.trace_id.hex() == trace]
    programs = {span.span_id: program for program, span in found}
    pairs = {(programs.get(span.parent_span_id, program), program) for program, span in found}
    return sorted((caller, called) for caller, called in pairs if caller != called)


def spans(log: str) -> Iterator[tuple[str, Span]]:
    for line in log.splitlines():
        # The last line may be only half written.
        if line.startswith("<") and line.endswith(">"):
            for batch in ExportTraceServiceRequest.FromString(bytes.fromhex(line[1:-1])).resource_spans:
                attributes = {pair.key: pair.value.string_value for pair in batch.resource.attributes}
                yield from ((attributes["service.name"], span) for scope in batch.scope_spans for span in scope.spans)
