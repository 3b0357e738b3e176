#include "ingest/project/secrets.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

#include "common/base/text.h"

namespace trawl::ingest {
namespace {

namespace fs = std::filesystem;

// clang-format off
constexpr std::array kSecretNames{
    ".env", ".env.*", "*.env", ".envrc", ".git", ".git-credentials", ".hg", ".svn", ".*_history",
    ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".s3cfg", ".boto",
    ".ssh", ".aws", ".azure", "gcloud", ".huggingface", ".gnupg", ".kube", "kubeconfig", ".docker", ".vault-token",
    "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_*_sk",
    "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore",
    "*.token", "token.json", "credentials.json", "client_secret*.json", "kaggle.json",
    "secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "*.tfstate", "*.tfstate.backup",
    "credentials.yaml", "credentials.yml", "key.txt", "*[-_]key.txt", "*apikey*.txt", "token.txt", "*[-_]token.txt",
    "secret*.txt", "password*.txt"};
// clang-format on

bool HasUnnamedKind(const fs::path& path, const fs::path& pattern) {
  const auto has = [](const fs::path& names, const char* kind) {
    return std::ranges::any_of(names, [&](const fs::path& name) {
      return fnmatch(kind, name.c_str(), FNM_CASEFOLD) == 0;
    });
  };
  return std::ranges::any_of(
      kSecretNames, [&](const char* kind) { return has(path, kind) && !has(pattern, kind); });
}

// A form of credential. Its pattern is tried where the text, in lower case, has `start`.
struct SecretForm {
  SecretForm(std::string_view word, const std::string& rest)
      : start(word), pattern(std::string(word) + rest) {}

  std::string_view start;
  std::regex pattern;
};

std::vector<SecretForm> MakeSecretForms() {
  const std::string is = R"(["'\]]{0,2} *[:=] *["']?)";
  // A value with no digit is a placeholder or the name of a variable.
  const std::string literal = is + R"((?=[^\s"']*\d)[\w@#%!+/=-]{6,}(["'\s]|$))";
  return {
      // The key may be in a JSON string, as that of a cloud's service account is.
      {"-----begin ", R"([a-z ]*private key( block)?-----(\s|\\[rn])+[\w+/]{4})"},
      {"trawl_", "[0-9a-f]{64}"},
      {"wandb_v1_", R"(\w{40})"},
      {"hf_", R"([a-z0-9]{34}\b)"},
      {"ghp_", "[a-z0-9]{36}"},
      {"github_pat_", R"(\w{40})"},
      {"glpat-", R"([\w-]{20})"},
      {"xox", R"([abp]-\d{8})"},
      {"akia", R"([a-z2-7]{16}\b)"},
      {"aizasy", R"([\w-]{33})"},
      {"sk-", R"((proj-[\w-]{40}|ant-[\w-]{40}|[a-z0-9]{40}))"},
      {"://", R"([\w.-]+:(?=[^\s@]*\d)[\w%!+=-]{6,}@)"},
      {"password", literal},
      {"secret", "(_access)?(_key)?" + literal},
      {"api", "[-_]?(key|token)" + literal},
      // W&B's keys have 40 hexadecimal digits, and data sets call their ids of 32 digits tokens.
      {"key", is + R"([0-9a-f]{40}\b)"},
      {"token", is + R"((?![0-9a-f]{32}\b)(?=[a-z]*\d)[a-z0-9]{24})"}};
}

std::string ReadStart(const fs::path& file) {
  constexpr std::uintmax_t kMostWholeBytes = 1'000'000;
  constexpr std::uintmax_t kStartBytes = 1024;
  std::error_code gone;
  const std::uintmax_t bytes = file_size(file, gone);
  std::string text(bytes <= kMostWholeBytes ? bytes : kStartBytes, '\0');
  std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text));
  return text;
}

}  // namespace

bool IsSecretName(const fs::path& name) { return HasUnnamedKind(name, {}); }

bool HoldsSecret(std::string_view text) {
  // The matcher recurses for each character, so it is shown only a short stretch.
  constexpr std::size_t kLongest = 200;
  static const std::vector<SecretForm> forms = MakeSecretForms();
  const std::string lower = Lowercase(text);
  for (const auto& [start, pattern] : forms) {
    for (std::size_t at = lower.find(start); at != std::string::npos;
         at = lower.find(start, at + 1)) {
      if (std::regex_search(lower.substr(at, kLongest), pattern,
                            std::regex_constants::match_continuous)) {
        return true;
      }
    }
  }
  return false;
}

bool IsUnnamedSecret(const fs::path& folder, const fs::path& path, const fs::path& pattern) {
  if (path == pattern.lexically_normal()) return false;
  if (HasUnnamedKind(path, pattern)) return true;
  // A folder of this name is usually code, but Hugging Face and Kubernetes keep tokens in such
  // files.
  if (path.filename() == "token") return true;
  std::error_code gone;
  if (HasUnnamedKind(relative(absolute(folder / path), absolute(folder / "."), gone), pattern))
    return true;
  // A pattern such as "certs/*.pem" asks for keys.
  return !IsSecretName(pattern) && HoldsSecret(ReadStart(folder / path));
}

}  // namespace trawl::ingest
