package gitstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/dbtship/dbtship/internal/gittest"
)

// versions commits similar texts, which git packs as chains of deltas.
func versions(t *testing.T) (*gittest.Repo, map[ID]string) {
	t.Helper()
	repo, blobs, text := gittest.New(t), map[ID]string{}, strings.Repeat("select a column\n", 3000)
	files := gittest.Files{"empty": ""}
	for i := range 40 {
		text = fmt.Sprintf("%s-- change %d\n%s", text[:i*900], i, text[i*900:])
		files[fmt.Sprint(i, ".sql")] = text
	}
	for _, text := range files {
		blobs[plumbing.ComputeHash(plumbing.BlobObject, []byte(text))] = text
	}
	repo.Commit("first", files)
	return repo, blobs
}

func checkBlobs(t *testing.T, store *Store, blobs map[ID]string) {
	t.Helper()
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for id, want := range blobs {
				if got, err := store.Blob(id); err != nil || string(got) != want || !store.Has(id) {
					t.Errorf("%s: got %d bytes, %v", id, len(got), err)
				}
				if found := store.WithPrefix(id.String()[:9]); len(found) != 1 || found[0] != id {
					t.Errorf("%s: its prefix finds %v", id, found)
				}
			}
		})
	}
	readers.Wait()
}

func TestEveryKindOfStorage(t *testing.T) {
	for name, command := range map[string]string{
		"loose":         "status",
		"offset deltas": "repack -adf",
		"hash deltas":   "-c repack.useDeltaBaseOffset=false repack -adf",
		"maintenance":   "maintenance run --task=loose-objects",
	} {
		t.Run(name, func(t *testing.T) {
			repo, blobs := versions(t)
			repo.Git(strings.Fields(command)...)
			repo.Git("prune-packed")
			checkBlobs(t, NewStore(repo.Path(".git")), blobs)

			borrower := gittest.Clone(t, gittest.Clone(t, repo.Dir, "--shared").Dir, "--shared")
			checkBlobs(t, NewStore(borrower.Path(".git")), blobs)
		})
	}
}

func TestObjectsSurviveHousekeeping(t *testing.T) {
	repo, blobs := versions(t)
	store := NewStore(repo.Path(".git"))
	if _, err := store.Blob(ID{1}); !errors.Is(err, ErrMissing) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent object gives %v", err)
	}
	repo.Git("gc", "--prune=now")
	checkBlobs(t, store, blobs)
}

func TestDamageIsNotAbsence(t *testing.T) {
	for _, suffix := range []string{".pack", ".idx"} {
		repo, blobs := versions(t)
		repo.Git("repack", "-ad")
		names, _ := filepath.Glob(repo.Path(".git/objects/pack/*" + suffix))
		if err := errors.Join(os.Chmod(names[0], 0o644), os.Truncate(names[0], 20)); err != nil {
			t.Fatal(err)
		}
		store := NewStore(repo.Path(".git"))
		for id := range blobs {
			if _, err := store.Blob(id); err == nil || errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "git fsck") {
				t.Fatalf("%s: got %v", suffix, err)
			}
		}
	}
}

func TestIndexWithoutChecksum(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("first", gittest.Files{"a.sql": ""})
	data, err := os.ReadFile(repo.Path(".git/index"))
	if err != nil {
		t.Fatal(err)
	}
	clear(data[len(data)-len(ID{}):]) // as index.skipHash writes it
	repo.Write(gittest.Files{".git/index": string(data)})
	found, _, err := Find(repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	if entries, _, err := found.Index(); err != nil || len(entries) != 1 {
		t.Errorf("got %v, %v", entries, err)
	}
}
