//go:build unix

package render

import (
	"os/exec"
	"syscall"
	"time"
)

// process is Chrome's process group. In a group of its own, Chrome is spared the terminal's Ctrl-C until the pool
// closes it, and can be killed with all of its children. If this program is killed, Chrome exits because its
// DevTools pipe closes.
type process struct {
	cmd *exec.Cmd
}

func (p *process) prepare(cmd *exec.Cmd) {
	p.cmd = cmd
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// collect kills what is left of the group. It also reaps the orphans that fell to this process, as they do when it is
// a container's first.
func (p *process) collect() {
	if p.cmd == nil || p.cmd.Process == nil {
		return
	}
	group := -p.cmd.Process.Pid
	for deadline := time.Now().Add(100 * time.Millisecond); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if syscall.Kill(group, syscall.SIGKILL) != nil {
			return
		}
		for {
			if pid, _ := syscall.Wait4(group, nil, syscall.WNOHANG, nil); pid <= 0 {
				break
			}
		}
	}
}
