/** Coders, dictionary learners, restoration and classifiers. */
@SuppressWarnings("module") // The modules that it exports to are built after it.
module dev.sarm.learn {
    requires transitive dev.sarm.api;
    requires tools.jackson.core;
    requires tools.jackson.jr.ob;
    requires static org.jspecify;

    exports dev.sarm.learn;
    exports dev.sarm.learn.coding;
    exports dev.sarm.learn.data;
    exports dev.sarm.learn.dictionary;
    exports dev.sarm.learn.restore;
    exports dev.sarm.learn.atoms to
            dev.sarm.spark;
    exports dev.sarm.learn.cluster to
            dev.sarm.spark;
    exports dev.sarm.learn.flow to
            dev.sarm.io,
            dev.sarm.spark;
    exports dev.sarm.learn.formula to
            dev.sarm.io;
    exports dev.sarm.learn.support to
            dev.sarm.io,
            dev.sarm.spark;
}
