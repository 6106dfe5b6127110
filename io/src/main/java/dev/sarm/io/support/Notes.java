package dev.sarm.io.support;

import dev.sarm.io.DataReader;

/** Tells a reader's listener what reading decided. */
public final class Notes {
    private Notes() {}

    public static void tell(DataReader reader, String topic, String text) {
        reader.listener().accept(new DataReader.Note(topic, text));
    }
}
