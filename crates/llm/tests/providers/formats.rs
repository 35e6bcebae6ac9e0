//! Each provider's documented wire format. Every reply reports 11 tokens in and 7 out.

use serde_json::{Value, json};

pub struct Format {
    pub model: &'static str,
    pub path: &'static str,
    pub key_header: &'static str,
    /// The frames of a reply that says "Open " and then the given text.
    pub text: fn(&str) -> Vec<String>,
    /// The frames of a reply that calls `search` for "hours".
    pub call: fn() -> Vec<String>,
    /// What must come back when that reply is replayed.
    pub replayed: &'static [&'static str],
    /// An error after a 200.
    pub error: fn() -> String,
    /// The body of a 400 for a prompt that is too long.
    pub overflow: &'static str,
}

pub const FORMATS: &[Format] = &[
    OPENAI,
    Format {
        model: "deepseek:deepseek-flash",
        replayed: &[r#""reasoning_content":"hmm""#, r#""tool_call_id":"c1""#, r#""strict":true"#],
        overflow: r#"{"error":{"message":"This model's maximum context length is 131072 tokens.","type":"invalid_request_error"}}"#,
        ..OPENAI
    },
    Format {
        model: "anthropic:claude-sonnet-4-5",
        path: "/messages",
        key_header: "x-api-key",
        text: |text| {
            let pieces = ["Open ", text].map(|text| json!({"type": "text_delta", "text": text}));
            anthropic([(json!({"type": "text", "text": ""}), pieces.to_vec())], "end_turn")
        },
        call: || {
            let thought = vec![
                json!({"type": "thinking_delta", "thinking": "hmm"}),
                json!({"type": "signature_delta", "signature": "c2ln"}),
            ];
            let input =
                ARGUMENTS.map(|part| json!({"type": "input_json_delta", "partial_json": part}));
            let blocks = [
                (json!({"type": "thinking", "thinking": ""}), thought),
                (json!({"type": "redacted_thinking", "data": "b3BhcXVl"}), vec![]),
                (
                    json!({"type": "tool_use", "id": "c1", "name": "search", "input": {}}),
                    input.to_vec(),
                ),
            ];
            anthropic(blocks, "tool_use")
        },
        replayed: &[
            r#""signature":"c2ln""#,
            r#""thinking":"hmm""#,
            "b3BhcXVl",
            r#""tool_use_id":"c1""#,
        ],
        error: || {
            event(
                json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
            )
        },
        overflow: r#"{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 9 tokens > 8 maximum"}}"#,
    },
    Format {
        model: "gemini:gemini-3-flash",
        path: "/models/gemini-3-flash:streamGenerateContent?alt=sse",
        key_header: "x-goog-api-key",
        text: |text| {
            vec![
                gemini(json!({"text": "Open "}), None),
                gemini(json!({"text": text}), Some("STOP")),
            ]
        },
        call: || {
            let call = json!({"name": "search", "args": {"query": "hours"}});
            vec![gemini(json!({"functionCall": call, "thoughtSignature": "c2ln"}), Some("STOP"))]
        },
        replayed: &[r#""thoughtSignature":"c2ln""#, "functionResponse"],
        error: || {
            data(json!({"error": {"code": 503, "message": "overloaded", "status": "UNAVAILABLE"}}))
        },
        overflow: r#"{"error":{"code":400,"message":"The input token count exceeds the maximum number of tokens allowed","status":"INVALID_ARGUMENT"}}"#,
    },
    Format {
        model: "ollama:qwen3:8b",
        path: "/api/chat",
        key_header: "authorization",
        text: |text| ollama([json!({"content": "Open "}), json!({"content": text})]),
        call: || {
            let call = json!({"function": {"name": "search", "arguments": {"query": "hours"}}});
            ollama([
                json!({"content": "", "thinking": "hmm"}),
                json!({"content": "", "tool_calls": [call]}),
            ])
        },
        replayed: &[
            r#""thinking":"hmm""#,
            r#""tool_name":"search""#,
            r#""num_ctx":12288"#,
            r#""truncate":false"#,
        ],
        error: || "{\"error\":\"an error was encountered while running the model\"}\n".into(),
        overflow: r#"{"error":"the input length exceeds the context length"}"#,
    },
];

pub const OPENAI: Format = Format {
    model: "openai:gpt-5-mini",
    path: "/chat/completions",
    key_header: "authorization",
    text: |text| openai([json!({"content": "Open "}), json!({"content": text})], "stop"),
    call: || {
        let [first, rest] = ARGUMENTS;
        let deltas = [
            json!({"reasoning_content": "hmm"}),
            json!({"tool_calls": [{"index": 0, "id": "c1", "function": {"name": "search", "arguments": first}}]}),
            json!({"tool_calls": [{"index": 0, "function": {"arguments": rest}}]}),
        ];
        openai(deltas, "tool_calls")
    },
    replayed: &[r#""tool_call_id":"c1""#, r#""strict":true"#, "max_completion_tokens"],
    error: || {
        data(json!({"error": {"message": "The server had an error", "type": "server_error"}}))
    },
    overflow: r#"{"error":{"message":"too long","code":"context_length_exceeded"}}"#,
};

const ARGUMENTS: [&str; 2] = ["{\"query\":", "\"hours\"}"];

fn data(value: Value) -> String {
    format!("data: {value}\r\n\r\n")
}

fn event(value: Value) -> String {
    format!("event: {}\n{}", value["type"].as_str().unwrap(), data(value.clone()))
}

pub fn openai(deltas: impl IntoIterator<Item = Value>, finish: &str) -> Vec<String> {
    let mut frames = vec![": keep-alive\n\n".to_owned()];
    frames.extend(
        deltas
            .into_iter()
            .map(|delta| data(json!({"choices": [{"delta": delta, "finish_reason": null}]}))),
    );
    let finish = data(json!({"choices": [{"delta": {}, "finish_reason": finish}]}));
    let usage =
        data(json!({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}));
    frames.push(format!("{finish}{usage}data: [DONE]\n\n"));
    frames
}

fn anthropic(blocks: impl IntoIterator<Item = (Value, Vec<Value>)>, stop: &str) -> Vec<String> {
    let mut events = vec![
        json!({"type": "message_start", "message": {"role": "assistant", "usage": {"input_tokens": 11, "output_tokens": 0}}}),
        json!({"type": "ping"}),
        json!({"type": "an_event_from_the_future"}),
    ];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(
            deltas.iter().map(
                |delta| json!({"type": "content_block_delta", "index": index, "delta": delta}),
            ),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 7}}));
    events.push(json!({"type": "message_stop"}));
    events.into_iter().map(event).collect()
}

fn gemini(part: Value, finish: Option<&str>) -> String {
    let mut candidate = json!({"content": {"role": "model", "parts": [part]}});
    if let Some(finish) = finish {
        candidate["finishReason"] = finish.into();
    }
    data(
        json!({"candidates": [candidate], "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7}}),
    )
}

fn ollama(messages: [Value; 2]) -> Vec<String> {
    let last = json!({"message": {"content": ""}, "done": true, "done_reason": "stop", "prompt_eval_count": 11, "eval_count": 7});
    let lines = messages.into_iter().map(|message| json!({"message": message, "done": false}));
    lines.chain([last]).map(|line| format!("{line}\n")).collect()
}
