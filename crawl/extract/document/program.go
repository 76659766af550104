package document

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// inputFile is the name under which a program finds the file, in an otherwise empty folder.
	inputFile = "input"
	// outputAllowance is how many times the limit on text a program may print, as it adds white space and quotes.
	outputAllowance = 4
)

// Program is one that some files need.
type Program struct {
	Name string
	// Package is the one that has it in Debian and Ubuntu.
	Package string
	// Reads says what it is for.
	Reads string
}

func catdoc() Program  { return Program{"catdoc", "catdoc", "DOC files"} }
func xls2csv() Program { return Program{"xls2csv", "catdoc", "XLS files"} }
func tesseractProgram() Program {
	return Program{"tesseract", "tesseract-ocr", "images and scanned pages"}
}

// Converters returns the programs that read the older office formats.
func Converters() []Program { return []Program{catdoc(), xls2csv()} }

// Find returns the program's path, or says how to get it.
func (p Program) Find() (string, error) {
	path, err := exec.LookPath(p.Name)
	if err != nil {
		return "", fmt.Errorf("reading %s needs the program %s: install the package %s", p.Reads, p.Name, p.Package)
	}
	return path, nil
}

// programEnvironment leaves out all that a program does not need, the secrets among it.
func programEnvironment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains([]string{"PATH", "TESSDATA_PREFIX", "LD_LIBRARY_PATH", "SYSTEMROOT"}, strings.ToUpper(name))
	})
	// Tesseract's threads cost more than they gain while other files are read too.
	return append(kept, "OMP_THREAD_LIMIT=1", "LC_ALL=C.UTF-8")
}

// run returns what a program prints about a file. If the time is up, that is returned with the error.
func (c *conversion) run(p Program, input []byte, args ...string) ([]byte, error) {
	path, err := p.Find()
	if err != nil {
		return nil, &Error{Reason: err.Error(), Passing: true}
	}
	cannotRun := func(err error) ([]byte, error) {
		return nil, &Error{Reason: fmt.Sprintf("cannot run %s: %v", p.Name, err), Passing: true}
	}
	folder, err := os.MkdirTemp("", "rendex-file-")
	if err != nil {
		return cannotRun(err)
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, inputFile), input, 0o600); err != nil {
		return cannotRun(err)
	}

	output := &cappedBuffer{room: max(outputAllowance*c.opts.MaxText, 1<<20)}
	cmd := exec.CommandContext(c.ctx, path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.WaitDelay = folder, programEnvironment(), output, time.Second
	if err := cmd.Start(); err != nil {
		return cannotRun(err)
	}
	confine(cmd.Process.Pid, ocrAllowance*c.opts.Timeout)
	switch err := cmd.Wait(); {
	case output.room < 0:
		c.note(p.Name + " printed more than can be kept: raise max_document_text")
	case err != nil:
		return output.text.Bytes(), fmt.Errorf("%s: %w", p.Name, err)
	}
	return output.text.Bytes(), nil
}

// cappedBuffer refuses writes once it is full, which closes the writer's pipe.
type cappedBuffer struct {
	text bytes.Buffer
	room int64
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.room -= int64(len(p)); b.room < 0 {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}
