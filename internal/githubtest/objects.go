package githubtest

import (
	"cmp"
	"encoding/base64"
	"path"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"

	"github.com/dbtship/dbtship/internal/github"
)

func init() {
	route("POST ~/git/blobs", github.WriteContents, func(c *call) reply {
		content := c.text("content")
		if c.text("encoding") == "base64" {
			content = string(must(base64.StdEncoding.DecodeString(content)))
		}
		return created(object{"sha": c.repo.saveBlob(content).String()})
	})
	route("POST ~/git/trees", github.WriteContents, createTree)
	route("POST ~/git/commits", github.WriteContents, createCommit)
	route("POST ~/git/tags", github.WriteContents, createTag)
	route("GET ~/git/commits/{commit_sha}", github.ReadContents, func(c *call) reply {
		if commit, ok := c.repo.object(plumbing.NewHash(c.params["commit_sha"])).(*gitobject.Commit); ok {
			return found(gitCommitJSON(commit))
		}
		return notFound()
	})
	route("GET ~/git/tags/{tag_sha}", github.ReadContents, func(c *call) reply {
		if tag, ok := c.repo.object(plumbing.NewHash(c.params["tag_sha"])).(*gitobject.Tag); ok {
			return found(tagJSON(tag))
		}
		return notFound()
	})
	route("GET ~/commits/{ref}", github.ReadContents, func(c *call) reply {
		if commit := c.repo.commit(c.params["ref"]); commit != nil {
			return found(c.repo.commitJSON(commit))
		}
		return unprocessable("No commit found for SHA: " + c.params["ref"])
	})
	route("GET ~/compare/{basehead}...", github.ReadContents, compare)
	route("GET ~/contents/{path}...", github.ReadContents, contents)
}

func createTree(c *call) reply {
	base := plumbing.NewHash(c.text("base_tree"))
	if commit, ok := c.repo.object(base).(*gitobject.Commit); ok {
		base = commit.TreeHash
	}
	if !base.IsZero() && c.repo.object(base) == nil {
		return unprocessable("base_tree is not a valid tree oid")
	}
	entries, _ := member[[]any](c, "tree")
	changes := map[string]gitobject.TreeEntry{}
	for _, item := range entries {
		entry := item.(object)
		sha, _ := entry["sha"].(string)
		hash := plumbing.NewHash(sha)
		if content, ok := entry["content"].(string); ok {
			hash = c.repo.saveBlob(content)
		}
		changes[entry["path"].(string)] = gitobject.TreeEntry{Mode: must(filemode.New(entry["mode"].(string))), Hash: hash}
	}
	return created(object{"sha": c.repo.saveTree(base, changes).String()})
}

// signer is the person that a member of the body names, or else the sender.
func (c *call) signer(name string) gitobject.Signature {
	by := c.repo.signature(c.who.login)
	if person, ok := member[object](c, name); ok {
		by.Name, _ = person["name"].(string)
		by.Email, _ = person["email"].(string)
		if date, ok := person["date"].(string); ok {
			by.When = must(time.Parse(time.RFC3339, date))
		}
	}
	return by
}

func createCommit(c *call) reply {
	commit := &gitobject.Commit{Author: c.signer("author"), Message: c.text("message"), TreeHash: plumbing.NewHash(c.text("tree"))}
	commit.Committer = commit.Author
	if _, ok := member[object](c, "committer"); ok {
		commit.Committer = c.signer("committer")
	}
	if _, ok := c.repo.object(commit.TreeHash).(*gitobject.Tree); !ok {
		return unprocessable("Tree SHA does not exist")
	}
	parents, _ := member[[]any](c, "parents")
	for _, sha := range parents {
		parent, ok := c.repo.object(plumbing.NewHash(sha.(string))).(*gitobject.Commit)
		if !ok {
			return unprocessable("Parent SHA does not exist or is not a commit object")
		}
		commit.ParentHashes = append(commit.ParentHashes, parent.Hash)
	}
	commit.Hash = c.repo.save(commit)
	return created(gitCommitJSON(commit))
}

func createTag(c *call) reply {
	target := c.repo.object(plumbing.NewHash(c.text("object")))
	if target == nil || target.Type().String() != c.text("type") {
		return unprocessable("Object does not exist")
	}
	tag := &gitobject.Tag{Name: c.text("tag"), Tagger: c.signer("tagger"), Message: c.text("message"), TargetType: target.Type(), Target: target.ID()}
	tag.Hash = c.repo.save(tag)
	return created(tagJSON(tag))
}

func contents(c *call) reply {
	commit := c.repo.commit(cmp.Or(c.query("ref"), DefaultBranch))
	if commit == nil {
		return notFound()
	}
	file, err := commit.File(c.params["path"])
	if err != nil {
		return notFound()
	}
	o := object{"type": "file", "name": path.Base(file.Name), "path": file.Name, "sha": file.Hash.String(), "size": file.Size, "encoding": "none"}
	if file.Size <= 1<<20 {
		o["encoding"], o["content"] = "base64", []byte(must(file.Contents()))
	}
	return found(o)
}

func compare(c *call) reply {
	from, to, _ := strings.Cut(c.params["basehead"], "...")
	base, head := c.repo.commit(from), c.repo.commit(to)
	if base == nil || head == nil {
		return notFound()
	}
	common := must(base.MergeBase(head))
	if len(common) == 0 {
		return notFound()
	}
	ahead, behind := between(base, head), between(head, base)
	r := paged(c, ahead, c.repo.commitJSON)
	if c.URL.RawQuery == "" {
		commits := []object{}
		for _, commit := range ahead[max(0, len(ahead)-maxListedCommits):] {
			commits = append(commits, c.repo.commitJSON(commit))
		}
		r = found(commits)
	}
	status := [2][2]string{{"identical", "behind"}, {"ahead", "diverged"}}[min(len(ahead), 1)][min(len(behind), 1)]
	r.body = object{
		"status": status, "ahead_by": len(ahead), "behind_by": len(behind), "total_commits": len(ahead), "commits": r.body,
		"base_commit": c.repo.commitJSON(base), "merge_base_commit": c.repo.commitJSON(common[0]), "files": changedFiles(common[0], head),
	}
	return r
}

func changedFiles(base, head *gitobject.Commit) []object {
	files := []object{}
	for _, change := range must(gitobject.DiffTree(must(base.Tree()), must(head.Tree()))) {
		file, status := change.To, "modified"
		if change.From.Name == "" {
			status = "added"
		} else if file.Name == "" {
			file, status = change.From, "removed"
		}
		files = append(files, object{"filename": file.Name, "status": status, "sha": file.TreeEntry.Hash.String()})
	}
	return files
}

func signatureJSON(by gitobject.Signature) object {
	return object{"name": by.Name, "email": by.Email, "date": by.When.UTC()}
}

func tagJSON(tag *gitobject.Tag) object {
	return object{
		"sha": tag.Hash.String(), "tag": tag.Name, "message": tag.Message, "tagger": signatureJSON(tag.Tagger),
		"object": object{"sha": tag.Target.String(), "type": tag.TargetType.String()},
	}
}

func gitCommitJSON(commit *gitobject.Commit) object {
	parents := []object{}
	for _, parent := range commit.ParentHashes {
		parents = append(parents, object{"sha": parent.String()})
	}
	return object{
		"sha": commit.Hash.String(), "message": strings.TrimRight(commit.Message, "\n"), "tree": object{"sha": commit.TreeHash.String()},
		"parents": parents, "author": signatureJSON(commit.Author), "committer": signatureJSON(commit.Committer),
	}
}

func (r *Repo) commitJSON(commit *gitobject.Commit) object {
	data := gitCommitJSON(commit)
	o := object{"sha": data["sha"], "commit": data, "parents": data["parents"], "html_url": r.URL + "/commit/" + commit.Hash.String()}
	if login, known := strings.CutSuffix(commit.Author.Email, noReply); known {
		o["author"] = userJSON(login)
	}
	return o
}
