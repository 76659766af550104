package render

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
)

//go:embed agent/*.js
var agentFiles embed.FS

// agentName is the global under which the agent's commands are found.
const agentName = "__rendex"

// agentConfig is Config in agent.js.
type agentConfig struct {
	Name        string   `json:"name"`
	Near        int64    `json:"near"`
	Patience    int64    `json:"patience"`
	ScrollLimit int      `json:"scrollLimit"`
	Click       []string `json:"click"`
	SkipImages  bool     `json:"skipImages"`
	Live        bool     `json:"live"`
}

// agentScript joins the agent's files into one script that leaks no names.
func agentScript(opts Options, live bool) (string, error) {
	config, err := json.Marshal(agentConfig{
		Name:        agentName,
		Near:        opts.NearTimers.Milliseconds(),
		Patience:    opts.OpenRequestWait.Milliseconds(),
		ScrollLimit: opts.ScrollLimit,
		Click:       append([]string{}, opts.Click...),
		Live:        live,
		SkipImages:  !opts.paints(),
	})
	if err != nil {
		return "", fmt.Errorf("encoding the agent's settings: %w", err)
	}
	names, err := fs.Glob(agentFiles, "agent/*.js")
	if err != nil {
		return "", fmt.Errorf("listing the agent's files: %w", err)
	}
	var script strings.Builder
	script.WriteString("(() => {\n\"use strict\";\n")
	for _, name := range names {
		source, err := agentFiles.ReadFile(name)
		if err != nil {
			return "", fmt.Errorf("reading the agent: %w", err)
		}
		script.Write(source)
	}
	fmt.Fprintf(&script, "installAgent(%s);\n})();\n", config)
	return script.String(), nil
}

// realm is a frame or a worker: a place where scripts run, and the agent with them.
type realm struct {
	session cdp.Session
	// context is zero for the session's main frame, or its worker.
	context runtime.ExecutionContextID
	// origin is as Chrome gives it. What a page says of its own origin cannot be trusted with a secret.
	origin string
}

// scriptError is an exception thrown by a script that was evaluated.
type scriptError struct {
	text string
}

func (e *scriptError) Error() string { return e.text }

// call runs one of the agent's commands and decodes its answer into result, which may be nil.
func (r realm) call(ctx context.Context, result any, command string, args ...any) error {
	encoded := make([]string, len(args))
	for i, arg := range args {
		text, err := json.Marshal(arg)
		if err != nil {
			return fmt.Errorf("encoding an argument of %s: %w", command, err)
		}
		encoded[i] = string(text)
	}
	return r.evaluate(ctx, result, agentName+"."+command+"("+strings.Join(encoded, ",")+")")
}

func (r realm) evaluate(ctx context.Context, result any, expression string) error {
	answer, err := cdp.Call(ctx, r.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: expression, ContextID: r.context, ReturnByValue: new(true), AwaitPromise: new(true),
	})
	switch {
	case err != nil:
		return err
	case answer.ExceptionDetails != nil:
		return &scriptError{text: describeException(answer.ExceptionDetails)}
	case result == nil || len(answer.Result.Value) == 0:
		return nil
	}
	return json.Unmarshal(answer.Result.Value, result)
}

// callWithNode is call for a command whose argument is a node of this realm.
func (r realm) callWithNode(ctx context.Context, result any, command string, node cdp.BackendNodeID) error {
	resolved, err := cdp.Call(ctx, r.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: r.context})
	if err != nil {
		return err
	}
	answer, err := cdp.Call(ctx, r.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		ObjectID:            resolved.Object.ObjectID,
		FunctionDeclaration: fmt.Sprintf("function () { return %s.%s(this) }", agentName, command),
	})
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(answer.Result.Value, result)
}

// describeException returns the first line of an exception's message.
func describeException(details *runtime.ExceptionDetails) string {
	text := details.Text
	if details.Exception != nil {
		text = describeValue(details.Exception)
	}
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func describeValue(value *runtime.RemoteObject) string {
	var text string
	if value.Description == "" && json.Unmarshal(value.Value, &text) == nil {
		return text
	}
	return value.Description
}
