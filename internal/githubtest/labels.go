package githubtest

import (
	"net/http"
	"slices"

	"github.com/dbtship/dbtship/internal/github"
)

func labelJSON(name string) object {
	return object{"name": name, "color": "ededed"}
}

func labelsJSON(names []string) []object {
	labels := []object{}
	for _, name := range names {
		labels = append(labels, labelJSON(name))
	}
	return labels
}

func init() {
	route("GET ~/issues/{issue_number}/labels", github.ReadPulls, onPull(func(c *call, p *Pull) reply { return paged(c, p.Labels, labelJSON) }))
	route("POST ~/issues/{issue_number}/labels", github.WritePulls, onPull(func(c *call, p *Pull) reply {
		names, _ := member[[]any](c, "labels")
		for _, name := range names {
			if !slices.Contains(p.Labels, name.(string)) {
				p.Labels = append(p.Labels, name.(string))
			}
		}
		return found(labelsJSON(p.Labels))
	}))
	route("DELETE ~/issues/{issue_number}/labels/{name}", github.WritePulls, onPull(func(c *call, p *Pull) reply {
		i := slices.Index(p.Labels, c.params["name"])
		if i < 0 {
			return refuse(http.StatusNotFound, "Label does not exist")
		}
		p.Labels = slices.Delete(p.Labels, i, i+1)
		return found(labelsJSON(p.Labels))
	}))
}
