package headless

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/scene"
)

// SaveFile keeps a room on disk as a scene file. The file is only ever replaced whole.
type SaveFile struct {
	path string
	// Scene is what the file held when it was opened, or nil if there was none.
	Scene   *scene.Scene
	written []byte
}

// OpenSaveFile reads the file if it exists, and makes sure that it can be replaced.
// It returns nil if the path is empty.
func OpenSaveFile(path string) (*SaveFile, error) {
	if path == "" {
		return nil, nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	saved, err := scene.Load(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &SaveFile{path: path, Scene: saved}
	draft, err := f.newDraft()
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	err = draft.Close()
	f.removeDrafts()
	return f, err
}

const draftMark = ".saving-"

func (f *SaveFile) newDraft() (*os.File, error) {
	return os.CreateTemp(filepath.Dir(f.path), filepath.Base(f.path)+draftMark)
}

// removeDrafts clears up after a peer that was killed while it wrote.
func (f *SaveFile) removeDrafts() {
	entries, _ := os.ReadDir(filepath.Dir(f.path))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(f.path)+draftMark) {
			_ = os.Remove(filepath.Join(filepath.Dir(f.path), entry.Name())) // it only takes up space
		}
	}
}

// write replaces the file, unless it holds this already.
func (f *SaveFile) write(room *scene.Scene) error {
	data, err := sceneFile(room)
	if err == nil && !bytes.Equal(data, f.written) {
		err = f.replace(f.path, data)
	}
	if err != nil {
		return fmt.Errorf("cannot save to %s: %w", f.path, err)
	}
	f.written = data
	return nil
}

// sceneFile refuses a scene whose file could not be read back.
func sceneFile(room *scene.Scene) ([]byte, error) {
	data, err := room.MarshalJSON()
	if len(data) > scene.MaxFileSize {
		return nil, fmt.Errorf("the room is larger than a scene file's %d MiB", scene.MaxFileSize>>20)
	}
	return data, err
}

func (f *SaveFile) replace(path string, data []byte) error {
	draft, err := f.newDraft()
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(f.path); err == nil {
		mode = info.Mode().Perm()
	}
	_, err = draft.Write(data)
	if err := cmp.Or(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// setAside copies the file under a name with its date, since a room that did not
// start from it is about to replace it.
func (f *SaveFile) setAside() (string, error) {
	info, err := os.Stat(f.path)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(f.path)
	if err != nil {
		return "", err
	}
	path := f.path + info.ModTime().UTC().Format(".2006-01-02-150405")
	return path, f.replace(path, data)
}
