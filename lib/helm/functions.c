/* The functions that Helm adds to sprig's, and the methods of .Values, .Files and .Capabilities. */
#include <ctype.h>

#include "base/attempt.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/semver.h"
#include "helm/contents.h"
#include "template/convert.h"
#include "template/function.h"
#include "yaml/write.h"

static TemplateValue include(const TemplateCall *call) {
    return template_include(call->run, call->arg[0], call->arg[1]);
}

static TemplateValue tpl(const TemplateCall *call) {
    TemplateValue dot = call->arg[1];
    dot.type = &helm_values_type;
    return value_replace(call->arena, template_evaluate(call->run, call->arg[0], dot), bytes_of("<no value>"),
                         value_string(""));
}

static TemplateValue required(const TemplateCall *call) {
    TemplateValue value = call->arg[1];
    if ((value.kind == VALUE_NIL || (value_is_string(value) && !value.len)) &&
        !(value.marks & MARKS_OF_DOUBT))
        template_fail(call->run, "%s", call->arg[0].text);
    return value;
}

static TemplateValue lookup(const TemplateCall *call) {
    TemplateValue nothing = value_new_map(call->arena, NULL);
    return ((const HelmRequest *)call->run->context)->no_cluster
               ? nothing
               : template_unknown(call->run, "lookup", nothing);
}

static TemplateValue host_by_name(const TemplateCall *call) {
    (void)call;
    return value_string("");
}

/* Helm reads the value's JSON as YAML, which fails on the control characters that JSON leaves as they are. */
static bool has_raw_control(Arena *arena, TemplateValue value) {
    Buf json = buf_new(arena);
    node_write_json(&json, value_to_node(arena, value));
    for (const unsigned char *c = (const unsigned char *)json.data; *c; c++)
        if (*c == 0x7f || (*c == 0xc2 && c[1] < 0xa0 && c[1] != 0x85))
            return true;
    return false;
}

static TemplateValue yaml_of(const TemplateCall *call, TemplateValue value) {
    TemplateValue yaml = value_string("");
    if (!value_to_yaml(call->arena, value, &yaml) && call->function->variant)
        template_fail(call->run, "JSON has no such number");
    if (strstr(yaml.text, "\\x") && has_raw_control(call->arena, value)) {
        if (call->function->variant)
            template_fail(call->run, "control characters are not allowed");
        return value_marked(value_string(""), marks_derived(yaml.marks));
    }
    return yaml.len && yaml.text[yaml.len - 1] == '\n' ? value_substring(call->arena, yaml, 0, yaml.len - 1)
                                                       : yaml;
}

static TemplateValue to_yaml(const TemplateCall *call) {
    return yaml_of(call, call->arg[0]);
}

/* These report a failure in their result: under the key Error, or as the only item. */
static TemplateValue decoded(const TemplateCall *call, TemplateValue value, const char *fault,
                             const char *prefix) {
    static const char *const names[] = {"null", "bool", "number", "number", "string", "array", "object"};
    TemplateValueKind wanted = (TemplateValueKind)call->function->variant;
    if (!fault && value.kind == wanted)
        return value;
    TemplateValue result =
        wanted == VALUE_MAP ? value_new_map(call->arena, NULL) : value_list((TemplateValueList){0}, NULL);
    if (!fault && value.kind != VALUE_NIL)
        fault = str_format(call->arena, "%sjson: cannot unmarshal %s into Go value of type %s", prefix,
                           names[value.kind], value_type_name(result));
    if (!fault && !*prefix)
        result.type = wanted == VALUE_MAP ? &go_nil_map : &go_nil_list;
    else if (fault && wanted == VALUE_MAP)
        value_put(call->arena, result, "Error", value_string(fault));
    else if (fault)
        result = value_list(
            (TemplateValueList){
                arena_copy(call->arena, (TemplateValue[]){value_string(fault)}, sizeof(TemplateValue)), 1, 1},
            NULL);
    return value_marked(result, marks_derived(call->arg[0].marks));
}

static TemplateValue from_yaml(const TemplateCall *call) {
    Error err = error_in(call->arena);
    const Node *node = marked_read_yaml(call->arena, call->arg[0], (Location){NULL, 1}, &err);
    if (!node && err.kind == ERROR_LIMIT)
        abandon(ERROR_LIMIT, "YAML in a template: %s", err.message);
    const char *fault = node ? NULL
                             : str_format(call->arena, "error converting YAML to JSON: yaml: line %d: %s",
                                          err.at.line, err.message);
    return decoded(call, value_of_node(call->arena, node, NUMBERS_AS_FLOATS), fault,
                   "error unmarshaling JSON: while decoding JSON: ");
}

static TemplateValue from_json(const TemplateCall *call) {
    TemplateValue value;
    bool read = value_read_json(call->arena, value_bytes(call->arg[0]), &value);
    return decoded(call, value,
                   read               ? NULL
                   : call->arg[0].len ? "invalid character in JSON input"
                                      : "unexpected end of JSON input",
                   "");
}

static const TemplateFunction helm_functions[] = {
    {"include", "sa", include, FLOW_OWN, 0},
    {"tpl", "sm", tpl, FLOW_OWN, 0},
    {"required", "sa", required, FLOW_OWN, 0},
    {"lookup", "ssss", lookup, FLOW_ALL, 0},
    {"getHostByName", "s", host_by_name, FLOW_ALL, 0},
    {"toYaml", "a", to_yaml, FLOW_OWN, false},
    {"mustToYaml", "a", to_yaml, FLOW_OWN, true},
    {"fromYaml", "s", from_yaml, FLOW_OWN, VALUE_MAP},
    {"fromYamlArray", "s", from_yaml, FLOW_OWN, VALUE_LIST},
    {"fromJson", "s", from_json, FLOW_ALL, VALUE_MAP},
    {"fromJsonArray", "s", from_json, FLOW_ALL, VALUE_LIST},
    {"fromToml", "s", helm_from_toml, FLOW_ALL, 0},
    {0},
};

const TemplateDialect *helm_dialect(void) {
    static TemplateDialect *dialect;
    if (!dialect) {
        TemplateDialect *made =
            template_dialect(arena_new(NULL, "Helm's functions"), "{{", "}}", MISSING_KEY_IS_ZERO);
        template_add_sprig(made);
        template_add_functions(made, helm_functions);
        template_add_functions(made, helm_writer_functions);
        dialect = made;
    }
    return dialect;
}

static TemplateValue values_as_map(const TemplateCall *call) {
    TemplateValue map = call->self;
    map.type = NULL;
    return map;
}

/* Table and PathValue, by whether what they find has to be a map. */
static TemplateValue values_at(const TemplateCall *call) {
    Strings keys = str_split(call->arena, call->arg[0].text, '.');
    TemplateValue value = call->self;
    bool found = false, wants_map = call->function->variant;
    vec_each (key, &keys) {
        found = value.kind == VALUE_MAP && dict_find(value.dict, dict_key(bytes_of(key)));
        value = value_get(value, key);
    }
    if ((!found || (value.kind == VALUE_MAP) != wants_map) && !(value.marks & MARK_UNKNOWN))
        template_fail(call->run, "\"%s\" is not a %s", call->arg[0].text, wants_map ? "table" : "value");
    value.type = value.kind == VALUE_MAP ? &helm_values_type : value.type;
    return value_marked(value, marks_derived(call->arg[0].marks));
}

static TemplateValue values_as_yaml(const TemplateCall *call) {
    TemplateValue yaml;
    if (!value_to_yaml(call->arena, call->self, &yaml))
        template_fail(call->run, "JSON has no such number");
    return yaml;
}

const TemplateType helm_values_type = {
    .name = "common.Values",
    .methods = (const TemplateFunction[]){{"AsMap", "", values_as_map, FLOW_OWN, 0},
                                          {"Table", "s", values_at, FLOW_OWN, true},
                                          {"PathValue", "s", values_at, FLOW_OWN, false},
                                          {"YAML", "", values_as_yaml, FLOW_OWN, 0},
                                          {0}}};

static TemplateValue file_text(const TemplateCall *call) {
    const TemplateValue *found = dict_find(call->self.dict, dict_key(value_bytes(call->arg[0])));
    TemplateValue text = found && found->kind == VALUE_STRING ? *found : value_string("");
    text.type = call->function->variant ? &go_bytes : NULL;
    return text;
}

static TemplateValue file_lines(const TemplateCall *call) {
    TemplateValue text = file_text(call);
    TemplateValueList lines = {0};
    for (size_t at = 0, len; at < text.len; at += len + 1) {
        const char *end = memchr(text.text + at, '\n', text.len - at);
        len = end ? (size_t)(end - text.text) - at : text.len - at;
        vec_push(call->arena, &lines, value_copy_string(call->arena, text.text + at, len));
    }
    return value_list(lines, &go_strings);
}

/* Helm's globs are not git's: `**` crosses slashes anywhere, as in "**.yaml". */
static const char *glob_as_regex(Arena *arena, const char *glob) {
    Buf out = buf_new(arena);
    int braces = 0;
    buf_add_str(&out, "(?s)^(?:");
    for (const char *at = glob; *at; at++) {
        const char *class_end = *at == '[' ? strchr(at, ']') : NULL;
        if (*at == '*' || *at == '?') {
            bool crosses = str_starts(at, "**");
            buf_add_str(&out, crosses ? ".*" : *at == '*' ? "[^/]*" : "[^/]");
            at += crosses;
        } else if (class_end) {
            buf_printf(&out, "[%s%.*s]", at[1] == '!' ? "^" : "", (int)(class_end - at) - 1 - (at[1] == '!'),
                       at + 1 + (at[1] == '!'));
            at = class_end;
        } else if (*at == '{' || (braces && (*at == ',' || *at == '}'))) {
            braces += (*at == '{') - (*at == '}');
            buf_add_str(&out, *at == '{' ? "(?:" : *at == ',' ? "|" : ")");
        } else {
            at += *at == '\\' && at[1];
            buf_add(&out, "\\", ispunct((unsigned char)*at) && *at != '[');
            buf_add_char(&out, *at);
        }
    }
    buf_add_str(&out, ")$");
    return out.data;
}

/* A pattern that is wrong matches every file. */
static TemplateValue files_matching(const TemplateCall *call) {
    Arena *scratch = arena_new(call->arena, "chart's glob");
    Error err = error_in(scratch);
    Regex *regex = regex_compile(scratch, glob_as_regex(scratch, call->arg[0].text), call->run->at, &err);
    attempt_steps(256 + 16 * call->arg[0].len);
    if (regex && call->arg[0].marks & MARK_SECRET)
        regex_hide_pattern(regex);
    TemplateValue found = value_new_map(call->arena, call->self.type);
    vec_each (entry, call->self.dict)
        if (!regex || regex_matches(regex, entry.key.text))
            vec_push(call->arena, found.dict, entry);
    arena_free(scratch);
    return found;
}

/* AsConfig and AsSecrets. */
static TemplateValue files_as_data(const TemplateCall *call) {
    TemplateValue data = value_new_map(call->arena, NULL);
    vec_each (entry, call->self.dict) {
        Bytes text = entry.value.kind == VALUE_STRING ? value_bytes(entry.value) : bytes_of("");
        value_put(call->arena, data, path_base(entry.key.text),
                  value_marked(call->function->variant ? value_string(base64_encode(call->arena, text))
                                                       : value_of_bytes(text),
                               marks_derived(entry.value.marks)));
    }
    return yaml_of(call, data);
}

static const TemplateType files_type = {
    .name = "engine.files",
    .methods = (const TemplateFunction[]){{"Get", "s", file_text, FLOW_ALL, false},
                                          {"GetBytes", "s", file_text, FLOW_ALL, true},
                                          {"Lines", "s", file_lines, FLOW_ALL, 0},
                                          {"Glob", "s", files_matching, FLOW_ALL, 0},
                                          {"AsConfig", "", files_as_data, FLOW_ALL, false},
                                          {"AsSecrets", "", files_as_data, FLOW_ALL, true},
                                          {0}}};

TemplateValue helm_files_value(Arena *arena, const HelmFiles *files) {
    TemplateValue map = value_new_map(arena, &files_type);
    vec_each (file, files) {
        TemplateValue content = value_of_bytes(file.text);
        content.type = &go_bytes;
        value_put(arena, map, file.path, content);
    }
    return map;
}

/* What `helm template` takes a cluster to serve, in its order. */
static const char *const assumed_apis[] = {"v1",
                                           "admissionregistration.k8s.io/v1",
                                           "admissionregistration.k8s.io/v1alpha1",
                                           "admissionregistration.k8s.io/v1beta1",
                                           "internal.apiserver.k8s.io/v1alpha1",
                                           "apps/v1",
                                           "apps/v1beta1",
                                           "apps/v1beta2",
                                           "authentication.k8s.io/v1",
                                           "authentication.k8s.io/v1alpha1",
                                           "authentication.k8s.io/v1beta1",
                                           "authorization.k8s.io/v1",
                                           "authorization.k8s.io/v1beta1",
                                           "autoscaling/v1",
                                           "autoscaling/v2",
                                           "batch/v1",
                                           "batch/v1beta1",
                                           "certificates.k8s.io/v1",
                                           "certificates.k8s.io/v1beta1",
                                           "certificates.k8s.io/v1alpha1",
                                           "coordination.k8s.io/v1alpha2",
                                           "coordination.k8s.io/v1beta1",
                                           "coordination.k8s.io/v1",
                                           "discovery.k8s.io/v1",
                                           "discovery.k8s.io/v1beta1",
                                           "events.k8s.io/v1",
                                           "events.k8s.io/v1beta1",
                                           "extensions/v1beta1",
                                           "flowcontrol.apiserver.k8s.io/v1",
                                           "flowcontrol.apiserver.k8s.io/v1beta1",
                                           "flowcontrol.apiserver.k8s.io/v1beta2",
                                           "flowcontrol.apiserver.k8s.io/v1beta3",
                                           "networking.k8s.io/v1",
                                           "networking.k8s.io/v1beta1",
                                           "node.k8s.io/v1",
                                           "node.k8s.io/v1alpha1",
                                           "node.k8s.io/v1beta1",
                                           "policy/v1",
                                           "policy/v1beta1",
                                           "rbac.authorization.k8s.io/v1",
                                           "rbac.authorization.k8s.io/v1beta1",
                                           "rbac.authorization.k8s.io/v1alpha1",
                                           "resource.k8s.io/v1",
                                           "resource.k8s.io/v1beta2",
                                           "resource.k8s.io/v1beta1",
                                           "resource.k8s.io/v1alpha3",
                                           "scheduling.k8s.io/v1alpha2",
                                           "scheduling.k8s.io/v1beta1",
                                           "scheduling.k8s.io/v1",
                                           "storage.k8s.io/v1beta1",
                                           "storage.k8s.io/v1",
                                           "storage.k8s.io/v1alpha1",
                                           "storagemigration.k8s.io/v1beta1",
                                           "apiextensions.k8s.io/v1beta1",
                                           "apiextensions.k8s.io/v1",
                                           NULL};

static TemplateValue has_api(const TemplateCall *call) {
    const HelmRequest *request = call->run->context;
    const char *api = call->arg[0].text;
    HelmApiAnswer answer = request->serves                    ? request->serves(request->context, api)
                           : words_contain(assumed_apis, api) ? HELM_API_SERVED
                                                              : HELM_API_ABSENT;
    TemplateValue served = answer == HELM_API_UNKNOWN
                               ? template_unknown(call->run, ".Capabilities.APIVersions", value_bool(false))
                               : value_bool(answer == HELM_API_SERVED);
    return value_marked(served, marks_derived(call->arg[0].marks));
}

static const TemplateType capabilities_type = {.name = "*common.Capabilities",
                                               .kind = "ptr",
                                               .fields = WORDS("KubeVersion", "APIVersions", "HelmVersion")},
                          kube_version_type = {.name = "common.KubeVersion",
                                               .kind = "struct",
                                               .fields = WORDS("Version", "Major", "Minor"),
                                               .has_string = true},
                          apis_type = {.name = "common.VersionSet",
                                       .methods =
                                           (const TemplateFunction[]){{"Has", "s", has_api, FLOW_OWN, 0},
                                                                      {0}}},
                          build_type = {.name = "version.BuildInfo",
                                        .kind = "struct",
                                        .fields = WORDS("Version", "GitCommit", "GitTreeState", "GoVersion",
                                                        "KubeClientVersion")};

static TemplateValue kube_version(Arena *arena, const HelmRequest *request) {
    const char *given = str_or(request->kube_version, HELM_KUBE_VERSION);
    const char *text = str_concat(arena, WORDS(*given == 'v' ? "" : "v", given));
    Semver version = {0};
    semver_parse(arena, text, &version);
    TemplateValue value = value_new_struct(
        arena, &kube_version_type,
        (TemplateValue[]){value_string(text),
                          value_string(str_format(arena, "%llu", (unsigned long long)version.parts[0])),
                          value_string(str_format(arena, "%llu", (unsigned long long)version.parts[1]))});
    value_put(arena, value, "GitVersion", value_string(text));
    value_put(arena, value, "String", value_copy_string(arena, text, strcspn(text, "-+")));
    return value_marked(value, request->kube_version_unknown ? MARK_UNKNOWN : 0);
}

TemplateValue helm_capabilities_value(Arena *arena, const HelmRequest *request) {
    TemplateValueList apis = {0};
    for (const char *const *api = assumed_apis; *api; api++)
        vec_push(arena, &apis, value_string(*api));
    TemplateValue none = value_string(""), build[] = {value_string("v4.2.0"), none, value_string("clean"),
                                                      none, value_string("v1.36")};
    return value_new_struct(
        arena, &capabilities_type,
        (TemplateValue[]){kube_version(arena, request),
                          value_marked(value_list(apis, &apis_type), request->serves ? MARK_UNKNOWN : 0),
                          value_new_struct(arena, &build_type, build)});
}
