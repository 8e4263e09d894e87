#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include <gtest/gtest.h>
#include <unistd.h>

#include "config/fake_files.h"
#include "venn/config/foreign_directives.h"
#include "venn/config/rewrite.h"

namespace venn::test {
namespace {

using namespace std::string_literals;

template <typename Load>
std::string outcome_of(Load load) {
  try {
    return differences(load());
  } catch (const ConfigError& error) {
    return error.what();
  }
}

// These return what the source changes, or why it is refused.
std::string file(const std::string& text, const Files& included = {}) {
  return outcome_of([&] { return load_text(text, included); });
}
std::string flags(const std::vector<std::string_view>& arguments, const Files& files = {}) {
  return outcome_of([&] { return load_config(arguments, files); });
}

TEST(Settings, EachHasItsOwnNameAndReadsBackWhatItShows) {
  for (const Setting& setting : settings()) {
    EXPECT_EQ(find_setting(uppercase(setting.name)), &setting);
    EXPECT_EQ(find_setting(setting.old_name), setting.old_name.empty() ? nullptr : &setting);
    Config config;
    setting.set(config, std::array<std::string_view, 1>{setting.get(config)});
    EXPECT_EQ(differences(config), "") << setting.name;
  }
}

TEST(ConfigFile, TakesAnyCaseSpacingAndLineEnd) {
  EXPECT_EQ(file("\xef\xbb\xbfPORT 1\r\n\r\n\t# it's a comment\r\n  LogLevel\t\tWARNING \r"
                 "AppendOnly YES\nslaveof host 2"),
            "port=1;loglevel=warning;appendonly=yes;replicaof=host 2;");
}

TEST(ConfigFile, KeepsTextAsItIsWritten) {
  EXPECT_EQ(file("requirepass 007"), "requirepass=007;");
  EXPECT_EQ(file("requirepass #MiXed"), "requirepass=#MiXed;");
  EXPECT_EQ(file(R"(requirepass "a b\x21")"), "requirepass=a b!;");
  EXPECT_EQ(file("dir '/données/a b'"), "dir=/données/a b;");
}

TEST(ConfigFile, TakesUnits) {
  for (const auto& [text, bytes] : {std::pair{"7", 7L},
                                    {"7b", 7L},
                                    {"1k", 1000L},
                                    {"1KB", 1024L},
                                    {"2m", 2'000'000L},
                                    {"2Mb", 2L << 20},
                                    {"3G", 3'000'000'000L},
                                    {"3gb", 3L << 30}})
    EXPECT_EQ(load_text("maxmemory "s + text).maxmemory, bytes);
  for (const char* text : {"-1", "1.5gb", "gb", "1tb", "''", "8589934592gb"}) {
    EXPECT_EQ(file("maxmemory "s + text),
              R"(venn.conf:1: "maxmemory": argument must be a memory value)");
  }
}

TEST(ConfigFile, TakesAPercentageForClientsMemory) {
  EXPECT_EQ(load_text("maxmemory-clients 10%").maxmemory_clients, -10);
  EXPECT_EQ(file("maxmemory-clients 10%"), "maxmemory-clients=10%;");
  EXPECT_EQ(file("maxmemory-clients 1kb"), "maxmemory-clients=1024;");
  EXPECT_THROW(load_text("maxmemory-clients 101%"), ConfigError);
}

TEST(ConfigFile, TheLastLineWinsButSavePointsAndClientClassesAddUp) {
  EXPECT_EQ(file("port 1\nport 2\nbind a\nbind b c"), "port=2;bind=b c;");
  EXPECT_EQ(file("save 1 2\nsave 3 4 5 6"), "save=1 2 3 4 5 6;");
  EXPECT_EQ(file("save 1 2\nsave \"\"\nsave 3 4"), "save=3 4;");
  EXPECT_EQ(file("client-output-buffer-limit replica 1kb 2 3\n"
                 "client-output-buffer-limit pubsub 4 5 6"),
            "client-output-buffer-limit=normal 0 0 0 slave 1024 2 3 pubsub 4 5 6;");
}

TEST(ConfigFile, ARefusalNamesTheLineAndTheDirectiveButNoValue) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"requirepas secret", R"("requirepas": unknown directive)"},
      {"requirepass=secret", R"("requirepass": unknown directive)"},
      {"requirepass two secrets", R"("requirepass": wrong number of arguments)"},
      {"requirepass \"secret", "unbalanced quotes"},
      {"p\0o\0r\0t\0"s, "the file is not UTF-8 text"},
      {"port", R"("port": wrong number of arguments)"},
      {"port 65536", R"("port": argument must be between 0 and 65535 inclusive)"},
      {"timeout 1s", R"("timeout": argument couldn't be parsed into an integer)"},
      {"appendonly true", R"("appendonly": argument must be 'yes' or 'no')"},
      {"appendfsync 1", R"("appendfsync": argument(s) must be one of the following: always, )"
                        "everysec, no"},
      {"unixsocketperm 778", R"("unixsocketperm": argument must be an octal mode, from 0 to 777)"},
      {"dbfilename a/b", R"("dbfilename": argument must be a file name, not a path)"},
      {"dbfilename ..", R"("dbfilename": argument must be a file name, not a path)"},
      {"bind 'a b' c", R"("bind": an address cannot hold spaces or quotes)"},
      {"save 60", R"("save": Invalid save parameters)"},
      {"replicaof host", R"("replicaof": wrong number of arguments)"},
      {">secret ~* +@all", R"("": unknown directive)"},
      {"user", R"("user": wrong number of arguments)"},
      {"tls-protocols SSLv3", R"("tls-protocols": argument(s) must be one of the following: )"
                              "TLSv1, TLSv1.1, TLSv1.2, TLSv1.3"},
      {"rename-command KEYS", R"("rename-command": wrong number of arguments)"},
  };
  for (const auto& [line, cause] : cases)
    EXPECT_EQ(file("#\r\n\n" + line), "venn.conf:3: " + cause);
}

TEST(ConfigFile, NotesHarmlessDirectivesForFeaturesThatVennLacks) {
  const Config config = load_text("HZ 10\ncluster-port 0");
  EXPECT_EQ(differences(config), "");
  EXPECT_EQ(config.ignored, (decltype(config.ignored){{"hz", "10"}, {"cluster-port", "0"}}));
}

TEST(IgnoredDirectives, EachIsListedOnceAndIsNoSetting) {
  std::set<std::string> seen;
  for (const IgnoredDirectives& row : ignored_directives()) {
    std::istringstream names{std::string(row.names)};
    for (std::string name; names >> name;) {
      EXPECT_TRUE(seen.insert(name).second) << name;
      // Tools ask for that one, so CONFIG GET must give what holds.
      EXPECT_EQ(find_setting(name) == nullptr, name != "cluster-databases") << name;
      EXPECT_EQ(flags({"--" + name, "1"}), "") << name;
    }
  }
}

TEST(IgnoredDirectives, WarnOnceOfWhatVennDoesNotDo) {
  struct Lines : Log {
    void write(LogLevel, std::string_view message) override { text.append(message) += '\n'; }
    std::string text;
  } log;
  const Config config = load_text("hz 50\nsyslog-enabled yes\noom-score-adj NO\nbio-cpulist ''");
  warn_of_ignored_directives(config, Config(), log);
  warn_of_ignored_directives(config, config, log);
  EXPECT_EQ(log.text,
            "syslog-enabled has no effect. Venn logs only to logfile or standard output.\n");
}

TEST(ConfigFile, IncludesInPlaceFromTheDirSoFar) {
  const Files files = {{"a.conf", "port 1\ntimeout 1"}, {"/etc/a.conf", "\nprot 1"}};
  EXPECT_EQ(file("port 2\ninclude a.conf\ntimeout 2", files), "port=1;timeout=2;");
  EXPECT_EQ(file("dir /etc\ninclude a.conf", files),
            R"(venn.conf:2: "include": /etc/a.conf:2: "prot": unknown directive)");
  EXPECT_EQ(file("include b.conf"), R"(venn.conf:1: "include": no such file)");
  EXPECT_NE(file("include venn.conf").find("includes go more than 16 deep"), std::string::npos);
}

TEST(ConfigFile, IncludesRealFilesByPatternInOrder) {
  const std::string folder = testing::TempDir() + "venn-config-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  std::ofstream(folder + "/2.conf") << "port 2";
  std::ofstream(folder + "/1.conf") << "port 1\ntimeout 1";
  const auto including = [](const std::string& pattern) {
    return outcome_of([&] {
      ConfigLoader loader;
      loader.load_arguments(std::array<std::string_view, 2>{"--include", pattern});
      return loader.config();
    });
  };
  EXPECT_EQ(including(folder + "/*.conf"), "port=2;timeout=1;");
  EXPECT_EQ(including(folder + "/*.absent"), "");
  EXPECT_TRUE(including(folder + "/absent").ends_with("No such file or directory"));
  EXPECT_TRUE(including(folder).ends_with("Is a directory"));
  std::filesystem::remove_all(folder);
}

TEST(Flags, TakeTheFormsThatContainersPass) {
  EXPECT_EQ(flags({"--save", "60", "1", "--loglevel", "verbose"}), "loglevel=verbose;save=60 1;");
  EXPECT_EQ(flags({"--requirepass pw", "--save 1 1 "}), "requirepass=pw;save=1 1;");
  EXPECT_EQ(flags({"--save", "60 1", "--save", "10 5"}), "save=60 1 10 5;");
  EXPECT_EQ(flags({"--save", "", "--port", "auto"}), "port=auto;save=;");
  EXPECT_EQ(flags({"--save \"\""}), "save=;");
  EXPECT_EQ(flags({"--save", "--port", "0"}), "port=0;save=;");
  EXPECT_EQ(flags({"--bind", "*", "-::*"}), "bind=* -::*;");
}

TEST(Flags, TakeAValueAsItStands) {
  for (const std::string value : {"a b", "it's", "\"a\"", "--port", "a=b", "1"}) {
    EXPECT_EQ(flags({"--requirepass", value}), "requirepass=" + value + ';');
    EXPECT_EQ(flags({"--requirepass=" + value}), "requirepass=" + value + ';');
  }
  EXPECT_EQ(flags({"--requirepass=", "--port=1"}), "port=1;");
}

TEST(Flags, TakeValuesThatLookLikeSyntax) {
  for (const std::string value :
       {"[a,b]", "[]", "++", "--", "-", "-h", "-1", "=", "--HELP", "--a b"}) {
    EXPECT_EQ(flags({"--REQUIREPASS", value}), "requirepass=" + value + ';');
    EXPECT_EQ(flags({"--masterauth", value, "--port", "1"}), "port=1;masterauth=" + value + ';');
  }
}

TEST(Flags, ApplyInTheirOrder) {
  const Files files = {{"a.conf", "port 1\ntimeout 1"}};
  EXPECT_EQ(flags({"--port", "2", "--timeout 2", "--include", "a.conf", "--port=3"}, files),
            "port=3;timeout=1;");
  EXPECT_EQ(flags({"--slaveof", "a", "1", "--replicaof", "b", "2", "--slaveof c 3"}),
            "replicaof=c 3;");
}

TEST(Flags, ADashReadsStandardInputBetweenTheFileAndTheFlags) {
  const Files files = {{"a.conf", "port 1\ntimeout 1\ndatabases 1"},
                       {"-", "timeout 2\ndatabases 2"}};
  EXPECT_EQ(flags({"-"}, files), "timeout=2;databases=2;");
  EXPECT_EQ(flags({"-", "--timeout", "3"}, files), "timeout=3;databases=2;");
  EXPECT_EQ(flags({"a.conf", "--databases", "3", "-"}, files), "port=1;timeout=2;databases=3;");
}

TEST(Flags, AskForOtherTasks) {
  using enum Invocation::Task;
  const auto task_of = [](const std::vector<std::string_view>& words) {
    return parse_arguments(words).task;
  };
  EXPECT_EQ(task_of({"-h"}), kShowHelp);
  EXPECT_EQ(task_of({"a.conf", "--prot", "1", "--help"}), kShowHelp);
  EXPECT_EQ(task_of({"-v"}), kShowVersion);
  EXPECT_EQ(task_of({"--save", "--version"}), kShowVersion);
  EXPECT_EQ(task_of({"--check-system"}), kCheckSystem);
  EXPECT_EQ(task_of({"--test-memory", "8"}), kTestMemory);
  EXPECT_EQ(task_of({"a.conf", "--sentinel", "monitor", "venn", "::1", "6379", "2"}), kSentinel);
  EXPECT_THROW(task_of({"--test-memory"}), ConfigError);
}

TEST(Flags, OverrideTheFile) {
  const Files files = {{"/redis.conf", "port 1\ntimeout 1\nsave 1 1"}};
  EXPECT_EQ(flags({"/redis.conf", "--port", "2", "--save", "2", "2"}, files),
            "port=2;timeout=1;save=2 2;");
  EXPECT_EQ(load_config({"/redis.conf"}, files).file, "/redis.conf");
}

TEST(Flags, AreRefusedByName) {
  EXPECT_EQ(flags({"--prot", "1"}), R"(command line: "prot": unknown directive)");
  EXPECT_EQ(flags({"--port"}), R"(command line: "port": wrong number of arguments)");
  EXPECT_EQ(flags({"--requirepass it's"}), "command line: unbalanced quotes");
  for (const char* stray : {"b.conf", "--", ""}) {
    EXPECT_EQ(flags({"a.conf", stray}, {{"a.conf", ""}}),
              "command line: expected an optional config file, then flags such as --port 6379");
  }
}

TEST(Rewrite, ChangesOnlyWhatDiffers) {
  const std::string text = "# mine\nMaxMemory  1gb\n\nhz 10\nport 1\nport 2\n";
  Config config = load_text(text);
  config.timeout = 5;
  config.save.clear();
  EXPECT_EQ(rewrite_config(text, config),
            "# mine\nMaxMemory  1gb\n\nhz 10\nport 2\n"
            "# Generated by CONFIG REWRITE\ntimeout 5\nsave \"\"\n");
}

TEST(Rewrite, ReplacesAValueThatWasSpoiledSinceTheStart) {
  EXPECT_EQ(rewrite_config("port x", {}), "port 6379\n");
}

TEST(Rewrite, StatesWhatTheNextStartNeeds) {
  Config config;
  config.port = 40000;
  config.has_picked_port = true;
  config.preset["protected-mode"] = "no";
  EXPECT_EQ(rewrite_config("port auto\nreplicaof a 1", config),
            "port auto\nreplicaof no one\n# Generated by CONFIG REWRITE\nprotected-mode yes\n");
}

TEST(Settings, ASnapshotCannotTakeTheNameOfTheLog) {
  EXPECT_NO_THROW(check_together({}));
  EXPECT_THROW(check_together(load_text("dbfilename appendonly.aof")), ConfigError);
}

TEST(Rewrite, KeepsAnyTextAsText) {
  for (const std::string& password :
       {"007"s, "a b"s, "it's"s, R"("\)"s, "#"s, "x\nport 1"s, "é\0\xff"s, ""s}) {
    Config config;
    config.requirepass = password;
    EXPECT_EQ(differences(load_text(rewrite_config("requirepass old", config)), config), "");
  }
}

TEST(Rewrite, OverridesIncludedFilesAndIsThenStable) {
  const Files included = {
      {"a.conf", "port 1\nsave 1 1\nreplicaof a 1\nclient-output-buffer-limit pubsub 1 1 1"}};
  const std::string text =
      "port 6379\nsave 2 2\ninclude a.conf\nsave 3 3\nclient-output-buffer-limit normal 0 0 0";
  for (const Config& config : {Config(), load_text("save 3 3"), load_text(text, included)}) {
    const std::string rewritten = rewrite_config(text, config, reader_of(included));
    EXPECT_EQ(differences(load_text(rewritten, included), config), "");
    EXPECT_EQ(rewrite_config(rewritten, config, reader_of(included)), rewritten);
  }
}

TEST(Rewrite, CopiesNothingOutOfAnIncludedFile) {
  const Files first = {{"a.conf", "requirepass first"}};
  const Files second = {{"a.conf", "requirepass second"}};
  const std::string text = "requirepass overridden\ninclude a.conf\n";
  Config config = load_text(text, first);
  for (const Files& now : {first, second, Files()})
    EXPECT_EQ(rewrite_config(text, config, reader_of(now)).find("first"), std::string::npos);
  EXPECT_EQ(rewrite_config(text, config, reader_of(first)), text);

  config.requirepass = "second";
  EXPECT_EQ(rewrite_config(text, config, reader_of(second)), text);
  const std::string overriding = rewrite_config(text, config, reader_of(first));
  EXPECT_EQ(load_text(overriding, first).requirepass, "second");
  config.requirepass = "first";
  EXPECT_EQ(rewrite_config(overriding, config, reader_of(first)),
            text + "# Generated by CONFIG REWRITE\n");
}

TEST(Rewrite, CopiesNothingOutOfAFileThatAFlagIncludes) {
  const Files files = {{"venn.conf", "masterauth own\n"}, {"a", "masterauth a\nrequirepass b"}};
  const Config config = load_config({"venn.conf", "--include", "a"}, files);
  EXPECT_EQ(rewrite_config(files.at("venn.conf"), config), files.at("venn.conf"));
}

TEST(Rewrite, KeepsALineThatOverridesAnIncludeWhichHasGone) {
  const Files files = {{"a.conf", "requirepass included"}};
  const std::string text = "requirepass early\ninclude a.conf\nrequirepass late\n";
  const std::string rewritten = rewrite_config(text, load_text(text, files), reader_of({}));
  EXPECT_EQ(load_text(rewritten, files).requirepass, "late");
}

TEST(Rewrite, LeavesTheDirThatAnIncludeIsFoundFrom) {
  const Files files = {{"/etc/a.conf", "port 1"}};
  const std::string text = "dir /etc\ninclude a.conf\n";
  Config config = load_text(text, files);
  config.dir = "/data";
  EXPECT_EQ(differences(load_text(rewrite_config(text, config, reader_of(files)), files), config),
            "");
}

}  // namespace
}  // namespace venn::test
