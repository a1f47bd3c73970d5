// OpenTelemetry traces. Import this only where they are wanted: the SDK is large.
import { AsyncLocalStorage } from 'node:async_hooks';
import {
  diag,
  DiagLogLevel,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Span,
} from '@opentelemetry/api';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { messageOf, type Log } from '../common/log.ts';
import { describe } from '../engine/outcome.ts';
import { isFailure, type Instrument } from './instruments.ts';
import { VERSION } from './version.ts';

export interface Tracing extends Instrument {
  /** Sends the spans that are still held. */
  stop(): Promise<void>;
}

/** The SDK reads the other OTEL_ variables, for the endpoint, headers and sampling, by itself. */
export function startTracing(env: NodeJS.ProcessEnv, log: Log): Tracing {
  const exporter = exporterFor(
    env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf',
  );
  const warn = (message: string) => log.warn({}, `tracing: ${message}`);
  diag.setLogger({ error: warn, warn, info() {}, debug() {}, verbose() {} }, DiagLogLevel.WARN);
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'moorage', 'service.version': VERSION }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  const tracer = provider.getTracer('moorage', VERSION);
  const reconciling = new AsyncLocalStorage<{ span?: Span }>();

  return {
    async around(controller, { kind, metadata }, run) {
      const attributes = {
        'k8s.namespace.name': metadata.namespace,
        'moorage.kind': kind,
        'moorage.name': metadata.name,
      };
      const span = tracer.startSpan(`reconcile ${controller.name}`, { attributes });
      const current: { span?: Span } = { span };
      const outcome = await reconciling.run(current, run);
      current.span = undefined;
      span.setAttributes({ 'moorage.outcome': outcome.state, 'moorage.message': describe(outcome) });
      if (outcome.state === 'failed') span.setStatus({ code: SpanStatusCode.ERROR, message: outcome.reason });
      span.end();
      return outcome;
    },

    onRequest(record) {
      const { service, method, resource, status, startedAt, ms, requestId } = record;
      // A mirror's polling goes on long after the reconcile that began it, and is a trace of its own.
      const cause = reconciling.getStore()?.span;
      const context = cause ? trace.setSpan(ROOT_CONTEXT, cause) : ROOT_CONTEXT;
      const attributes = {
        'http.request.method': method,
        'http.response.status_code': status || undefined,
        'openstack.service': service,
        'openstack.request_id': requestId,
      };
      const options = { kind: SpanKind.CLIENT, startTime: new Date(startedAt), attributes };
      const span = tracer.startSpan(`${method} ${service} ${resource}`, options, context);
      if (isFailure(record)) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end(new Date(startedAt + ms));
    },

    stop: () => provider.shutdown().catch((error: unknown) => warn(messageOf(error))),
  };
}

function exporterFor(protocol: string) {
  if (protocol === 'http/protobuf') return new ProtobufExporter();
  if (protocol === 'http/json') return new JsonExporter();
  throw new Error(`Traces are sent as http/protobuf or http/json, not as ${protocol}.`);
}
