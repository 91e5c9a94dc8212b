package dev.semel.spring.internal;

/** A bean of this type shows that the application runs in a test, which needs to name no store. */
public interface UnderTest {}
