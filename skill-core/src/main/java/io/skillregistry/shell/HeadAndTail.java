package io.skillregistry.shell;

import io.skillregistry.internal.text.DecodedText;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;

/** Keeps the start and the end of any amount of output. Safe for any number of threads. */
final class HeadAndTail extends OutputStream {

    private final int half;
    private final ByteArrayOutputStream head = new ByteArrayOutputStream();

    /** A ring, in which the next byte goes at {@code afterHead % half}. */
    private final byte[] tail;

    private long afterHead;

    HeadAndTail(int limit) {
        this.half = (limit + 1) / 2;
        this.tail = new byte[half];
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        int done = Math.min(length, half - head.size());
        head.write(bytes, offset, done);
        while (done < length) {
            int at = (int) (afterHead % half);
            int count = Math.min(length - done, half - at);
            System.arraycopy(bytes, offset + done, tail, at, count);
            done += count;
            afterHead += count;
        }
    }

    synchronized boolean isCut() {
        return afterHead > half;
    }

    synchronized String text() {
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        if (!isCut()) {
            rest.writeBytes(head.toByteArray());
            rest.write(tail, 0, (int) afterHead);
            return decode(rest);
        }
        int oldest = (int) (afterHead % half);
        rest.write(tail, oldest, half - oldest);
        rest.write(tail, 0, oldest);
        return decode(head) + "\n[... " + (afterHead - half) + " bytes left out ...]\n" + decode(rest);
    }

    /** A chat memory in PostgreSQL could not store a NUL. */
    private static String decode(ByteArrayOutputStream bytes) {
        return DecodedText.of(bytes.toByteArray()).text().replace('\0', DecodedText.REPLACEMENT);
    }
}
