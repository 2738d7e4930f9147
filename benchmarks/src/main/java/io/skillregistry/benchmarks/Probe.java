package io.skillregistry.benchmarks;

import io.skillregistry.SkillState;
import java.lang.ref.Reference;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** What is measured once in a fresh JVM. It prints its answers, one a line. */
final class Probe {

    private Probe() {}

    public static void main(String[] args) throws Exception {
        Path folder = Path.of(args[1]);
        switch (args[0]) {
            case "load" -> load(folder, Contender.valueOf(args[2]));
            case "descriptions" -> descriptions(folder, Contender.valueOf(args[2]), Integer.parseInt(args[3]));
            case "soak" -> Soak.probe(folder, Integer.parseInt(args[2]));
            case "tenant-heap" -> Tenants.probeAddedHeap(folder);
            case "index" -> SearchBenchmark.probe(folder);
            case "first-chat" -> Waiting.firstChat(folder);
            case "swap" -> Waiting.swap(folder, Path.of(args[2]));

            case "tenants" -> Tenants.probe(folder, args[2], Integer.parseInt(args[3]), SkillState.valueOf(args[4]));
            default -> throw new IllegalArgumentException("No such probe: " + args[0]);
        }
        // A peer may leave threads running.
        System.exit(0);
    }

    /** Prints the nanoseconds taken, then the bytes kept. */
    private static void load(Path tree, Contender contender) throws Exception {
        // Opens every jar, so that nobody is charged time or heap for the length of a classpath.
        ClassLoader.getSystemResource("absent");
        long before = heap();
        long start = System.nanoTime();
        Contender.Loaded loaded = contender.load(tree);
        System.out.println(System.nanoTime() - start);
        System.out.println(heapWith(loaded) - before);
        contender.check(loaded, tree);
    }

    /** Loads each numbered root alone, and prints its skill's description: nothing if it has none. */
    private static void descriptions(Path roots, Contender contender, int count) throws Exception {
        for (int i = 0; i < count; i++) {
            Collection<?> skills;
            try {
                skills = contender.load(roots.resolve(Integer.toString(i))).skills();
            } catch (InvocationTargetException refused) {
                skills = List.of();
            }
            System.out.println(
                    skills.size() == 1
                            ? collapse(contender.description(skills.iterator().next()))
                            : "");
        }
    }

    static String collapse(String text) {
        return text.replaceAll("(?U)\\s+", " ").strip();
    }

    static long heapWith(Object kept) {
        try {
            return heap();
        } finally {
            Reference.reachabilityFence(kept);
        }
    }

    /** Asks the runtime rather than JMX, whose start-up would warm the JVM for the load that follows. */
    static long heap() {
        // First, since linking this class allocates, and a thread's whole new buffer would count as used.
        Runtime runtime = Runtime.getRuntime();
        System.gc();
        System.gc();
        return runtime.totalMemory() - runtime.freeMemory();
    }
}
