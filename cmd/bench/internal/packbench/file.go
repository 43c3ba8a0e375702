package packbench

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Conversion is Pack or Unpack.
type Conversion func(dst io.Writer, src io.Reader, gravity float64) (Result, error)

// File converts one file into another. If it fails, a file that was at the
// destination stays as it was.
func File(convert Conversion, from, to string, gravity float64) (Result, error) {
	src, err := os.Open(from)
	if err != nil {
		return Result{}, err
	}
	defer src.Close()

	// A device or a pipe cannot be replaced, and has nothing to lose.
	info, err := os.Stat(to)
	direct := err == nil && !info.Mode().IsRegular()
	var dst *os.File
	if direct {
		dst, err = os.OpenFile(to, os.O_WRONLY, 0)
	} else {
		dst, err = os.CreateTemp(filepath.Dir(to), filepath.Base(to)+".*")
	}
	if err != nil {
		return Result{}, fmt.Errorf("writing %s: %w", to, err)
	}
	if !direct {
		defer os.Remove(dst.Name())
	}

	buffered := bufio.NewWriter(dst)
	result, err := convert(buffered, bufio.NewReader(src), gravity)
	if err != nil {
		err = fmt.Errorf("%s: %w", from, err)
	} else {
		err = buffered.Flush()
	}
	if err = errors.Join(err, dst.Close()); err != nil || direct {
		return result, err
	}
	if err := os.Chmod(dst.Name(), 0o644); err != nil {
		return result, err
	}
	return result, os.Rename(dst.Name(), to)
}
