package render

import (
	"os/exec"
	"syscall"
)

// process is Chrome's process. On Windows its children end with it, so there is nothing to collect.
type process struct{}

// prepare spares Chrome the console's Ctrl-C until the pool closes it.
func (*process) prepare(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP
}

func (*process) collect() {}
