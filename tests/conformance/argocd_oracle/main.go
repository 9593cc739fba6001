// Prints what Argo CD's own code makes of Applications and ApplicationSets, for tests/conformance/argocd.
//
// It runs in a checkout, reads one definition on each line, and answers each with a line that holds a list of
// manifests or an error's text. It has to be built within Argo CD's module, whose go.mod replaces others.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	log "github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argoproj/argo-cd/v3/applicationset/controllers/template"
	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	"github.com/argoproj/argo-cd/v3/applicationset/utils"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	"github.com/argoproj/argo-cd/v3/reposerver/repository"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"github.com/argoproj/argo-cd/v3/util/git"
)

// Stands in for the repo server's listings, and for a cluster in which every AppProject exists.
type checkout struct{ client.Client }

func (checkout) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return nil
}

func (checkout) GetFiles(_ context.Context, _, _, _, pattern string, _, _ bool) (map[string][]byte, error) {
	listing, err := exec.Command("git", "ls-files", "-z", "--", pattern).Output()
	files := map[string][]byte{}
	for _, name := range strings.FieldsFunc(string(listing), func(c rune) bool { return c == 0 }) {
		files[name], _ = os.ReadFile(name)
	}
	return files, err
}

func (checkout) GetDirectories(context.Context, string, string, string, bool, bool) (found []string, err error) {
	err = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || path == "." {
			return err
		}
		if strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		found = append(found, path)
		return nil
	})
	return found, err
}

func generate(line []byte) (any, error) {
	var set v1alpha1.ApplicationSet
	if err := json.Unmarshal(line, &set); err != nil {
		return nil, err
	}
	all := map[string]generators.Generator{"List": generators.NewListGenerator(), "Git": generators.NewGitGenerator(checkout{}, "")}
	all["Matrix"], all["Merge"] = generators.NewMatrixGenerator(all), generators.NewMergeGenerator(all)
	applications, _, err := template.GenerateApplications(log.NewEntry(log.StandardLogger()), set, all, &utils.Render{}, checkout{})
	return applications, err
}

func render(line []byte) (any, error) {
	var application v1alpha1.Application
	if err := json.Unmarshal(line, &application); err != nil {
		return nil, err
	}
	top, _ := os.Getwd()
	manifests := []json.RawMessage{}
	for _, source := range argo.NormalizeApplicationSpec(&application.Spec).GetSources() {
		request := apiclient.ManifestRequest{
			Repo: &v1alpha1.Repository{Repo: source.RepoURL}, AppName: application.Name, ApplicationSource: &source,
			Namespace: application.Spec.Destination.Namespace, ProjectName: application.Spec.Project, KubeVersion: "1.36.0",
			KustomizeOptions: &v1alpha1.KustomizeOptions{BuildOptions: "--enable-helm --load-restrictor LoadRestrictionsNone"},
		}
		response, err := repository.GenerateManifests(context.Background(), filepath.Join(top, source.Path), top, "HEAD",
			&request, true, git.NoopCredsStore{}, resource.MustParse("0"), nil)
		if err != nil {
			return nil, err
		}
		for _, manifest := range response.Manifests {
			manifests = append(manifests, json.RawMessage(manifest))
		}
	}
	return manifests, nil
}

func main() {
	log.SetLevel(log.FatalLevel)
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<26)
	for lines.Scan() {
		var head struct{ Kind string }
		_ = json.Unmarshal(lines.Bytes(), &head)
		run := render
		if head.Kind == "ApplicationSet" {
			run = generate
		}
		result, err := run(lines.Bytes())
		if err != nil {
			result = err.Error()
		}
		_ = json.NewEncoder(os.Stdout).Encode(result)
		// The options of a source are written into its kustomization file.
		_ = exec.Command("git", "checkout", "-q", ".").Run()
	}
}
