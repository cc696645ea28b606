package deps_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/internal/tree"
)

const packedProject = "name: packed\n"

// shopWithArchive depends on a tarball of a project file followed by the given entries, which have no content.
func (f *fixture) shopWithArchive(entries ...tar.Header) tree.Snapshot {
	var buffer bytes.Buffer
	compressed := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(compressed)
	f.must(archive.WriteHeader(&tar.Header{Name: "./top/dbt_project.yml", Size: int64(len(packedProject))}))
	_, err := archive.Write([]byte(packedProject))
	f.must(err)
	for _, entry := range entries {
		f.must(archive.WriteHeader(&entry))
	}
	f.must(compressed.Close())
	return f.project("shop", `name: packed, tarball: "`+f.hub.AddArchive("packed", buffer.Bytes())+`"`)
}

func TestArchivesThatAreRefused(t *testing.T) {
	f := newFixture(t)
	const outside, large = "outside the package's folder", "depend on a smaller archive"
	for _, c := range []struct {
		entry tar.Header
		want  string
	}{
		{tar.Header{Name: "../escaped"}, outside},
		{tar.Header{Name: "top/../../escaped"}, outside},
		{tar.Header{Name: filepath.ToSlash(filepath.Join(f.dir, "escaped"))}, outside},
		{tar.Header{Name: "second/file"}, outside},
		{tar.Header{Name: "top/hard", Typeflag: tar.TypeLink, Linkname: "../escaped"}, outside},
		{tar.Header{Name: "top/huge", Size: 1 << 40}, large},
		{tar.Header{Name: "top" + strings.Repeat("/deep", 100)}, large},
	} {
		_ = f.failure(f.shopWithArchive(c.entry), "shop/packages.yml:2", c.want)
		if left := f.cached("*"); len(left) > 0 {
			t.Errorf("%s left %q in the cache", c.entry.Name, left)
		}
	}
}

func TestLinksInArchivesStayInside(t *testing.T) {
	f := newFixture(t)
	private := f.write("private", files{"key": "secret"})
	packages := f.resolve(f.resolver(), f.shopWithArchive(
		tar.Header{Name: "top/soft", Typeflag: tar.TypeSymlink, Linkname: "dbt_project.yml"},
		tar.Header{Name: "top/hard", Typeflag: tar.TypeLink, Linkname: "top/dbt_project.yml"},
		tar.Header{Name: "top/key", Typeflag: tar.TypeSymlink, Linkname: filepath.Join(private, "key")},
		tar.Header{Name: "top/out", Typeflag: tar.TypeSymlink, Linkname: private},
		tar.Header{Name: "top/out/planted"},
	))
	want := files{"dbt_project.yml": packedProject, "soft": packedProject, "hard": packedProject, "out/planted": ""}
	if diff := cmp.Diff(want, f.contents(packages[0].Tree.FS, ".")); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
	if _, err := os.Stat(filepath.Join(private, "planted")); err == nil {
		t.Error("a file was written through a link")
	}
}
