export default function (pi) {
  const session = ({ cwd, sessionManager }) => ({
    session_id: sessionManager.getSessionId(),
    transcript_path: sessionManager.getSessionFile(),
    cwd,
  })
  const fire = (event, context, more) => hook(event, { ...session(context), ...more })
  // Pi's tools drop an "@" before a path.
  const inputOf = ({ input }) => (typeof input?.path === "string" ? { ...input, path: input.path.replace(/^@/, "") } : input)
  // Fetched at the first prompt, so that a session in which nothing is asked costs nothing.
  let core
  pi.on("session_start", () => void (core = undefined))
  pi.on("session_compact", async (_, context) => {
    core = await fire("session-start", context, { source: "compact" })
  })

  pi.on("before_agent_start", async ({ prompt, systemPromptOptions }, context) => {
    // Not "resume": Pi drops a section that is not set again.
    core ??= await fire("session-start", context, { source: "reload" })
    if (core) systemPromptOptions.sections.memvet = core
    const content = await fire("prompt", context, { prompt })
    if (content) return { message: { customType: "memvet", content, display: false } }
  })

  pi.on("tool_call", async (event, context) => {
    const reason = await refusal(() => ({ ...session(context), tool_name: event.toolName, tool_input: inputOf(event) }))
    if (reason) return { block: true, reason }
  })

  pi.on("tool_result", async (event, context) => {
    // The result of a script's call goes to that script, and perhaps never to the model.
    if (!WORK_TOOLS.test(event.toolName) || event.parentToolCallId) return
    const call = { tool_name: event.toolName, tool_input: inputOf(event) }
    const text = await fire("after-tool", context, { ...call, tool_response: textResult(event, event.isError) })
    const { content, structuredContent } = event
    if (text) return { content: [...content, { type: "text", text }], structuredContent }
  })

  pi.on("agent_settled", async (_, context) => void (await fire("stop", context)))
  // Pi records a move in the tree only with the next entry, so give it one if no prompt does.
  let hasMoved = false
  pi.on("session_tree", () => void (hasMoved = true))
  pi.on("agent_start", () => void (hasMoved = false))
  pi.on("session_shutdown", async (_, context) => {
    if (hasMoved) pi.appendEntry("memvet-rewind")
    hasMoved = false
    await fire("session-end", context)
  })
}
