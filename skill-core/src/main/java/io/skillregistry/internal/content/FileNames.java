package io.skillregistry.internal.content;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the names of files and folders mean, the same on disk and in a source. */
public final class FileNames {

    public static final String SKILL_FILE = "SKILL.md";

    private FileNames() {}

    public static boolean isSkillFile(String name) {
        return name.equalsIgnoreCase(SKILL_FILE);
    }

    /** Picks one of a folder's spellings of SKILL.md, the same whatever the listing order. */
    public static boolean beats(String skillFile, @Nullable String other) {
        return other == null || skillFile.compareTo(other) < 0;
    }

    /** Returns whether a file or folder is never listed, served or unpacked: any dot name that is not known to be harmless. */
    public static boolean isHidden(String name) {
        return name.startsWith(".") && !Served.DOT_NAME.matcher(name).matches();
    }

    /** The dot names that templates need. They are listed one by one, because an unknown one may hold a secret. */
    private static final class Served {
        static final Pattern DOT_NAME = Pattern.compile("""
                \\.(?: \\w[\\w.-]*\\.(?:example|sample|template)
                    | [a-z-]+ignore | [a-z]+-version | tool-versions
                    | rels | gitattributes | gitkeep | keep | nojekyll | editorconfig | flake8 | clang-(?:format|tidy)
                    | (?:babel|browserslist|commitlint|coverage|eslint|lintstaged|markdownlint|mocha|nvm|oxlint|parcel
                        |postcss|prettier|pylint|release|shellcheck|stylelint|swc|yamllint
                        |gitlab-ci|golangci|goreleaser|pre-commit-config|readthedocs|rubocop|ruff|rustfmt|swiftlint|travis
                      )(?:rc)?(?:\\.(?:[cm]?js|jsonc?|toml|ya?ml))?
                    | github | circleci | devcontainer | husky | storybook | well-known
                )""", Pattern.COMMENTS);
    }

    public static boolean isInstalled(String name) {
        return name.equals("node_modules") || name.equals("__pycache__") || name.equals("site-packages");
    }

    /** Returns whether an entry marks its folder as a Python or Conda environment, whatever that folder is called. */
    public static boolean marksEnvironment(String name) {
        return name.equals("pyvenv.cfg") || name.equals("conda-meta");
    }

    /** Returns whether the scan goes into an entry of a folder. */
    public static boolean isScanned(Node parent, String name, boolean parentIsSkill) {
        return !name.startsWith(".") && mayHoldSkills(parent, name, parentIsSkill);
    }

    /** Returns false for a folder in which a SKILL.md is only a file: a template, test data or part of a package. */
    public static boolean mayHoldSkills(Node parent, String name, boolean parentIsSkill) {
        return switch (name) {
            case "scripts", "references", "assets", "tests", "__tests__", "evals" -> !parentIsSkill;
            case "fixtures", "__fixtures__", "testdata", "test-data" ->
                !parentIsSkill && !parent.name().matches("tests?|__tests__|evals?|spec");
            default -> !isInstalled(name) && !isArchive(name);
        };
    }

    /** Splits a relative path at either kind of slash. Empty if it is absolute or has a {@code ..} or a NUL. */
    public static Optional<List<String>> split(String path) {
        String slashed = path.replace('\\', '/');
        boolean drive = slashed.length() > 2 && slashed.charAt(1) == ':' && slashed.charAt(2) == '/';
        List<String> steps = new ArrayList<>(Arrays.asList(slashed.split("/", -1)));
        steps.removeIf(step -> step.isEmpty() || step.equals("."));
        return slashed.startsWith("/") || drive || steps.contains("..") || path.indexOf('\0') >= 0
                ? Optional.empty()
                : Optional.of(steps);
    }

    /** Splits the path of a skill's file, and refuses one that could leave the skill or name a hidden file. */
    public static List<String> steps(String path) throws IOException {
        List<String> steps = split(path).orElse(List.of());
        if (steps.isEmpty() || steps.stream().anyMatch(FileNames::isHidden)) {
            throw new Refused("give a path from the skill's folder, with no '..' and no hidden name");
        }
        return steps;
    }

    public static IOException outOfBounds() {
        return new Refused("it is not one of this skill's files");
    }

    /** A refusal whose message names no path of the machine. */
    public static final class Refused extends IOException {

        public Refused(String reason) {
            super(reason);
        }
    }

    /** Returns whether a folder holds what has been retired. */
    public static boolean isArchive(String name) {
        return name.startsWith("_") && name.matches("(?i)_+(archived?|archives|deprecated|retired)_*");
    }

    /** Returns whether a SKILL.md in this folder, anywhere inside a skill, is only a library's, an example or a template. */
    public static boolean holdsOthersWork(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "vendor",
                    "vendored",
                    "third_party",
                    "third-party",
                    "example",
                    "examples",
                    "sample",
                    "samples",
                    "template",
                    "templates" -> true;

            default -> false;
        };
    }
}
