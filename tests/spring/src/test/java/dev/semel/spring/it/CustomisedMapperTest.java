package dev.semel.spring.it;

/** The same for an application whose mapper renames fields and leaves nulls out. */
class CustomisedMapperTest extends OperationTypesTest {
  @Override
  boolean isCustomised() {
    return true;
  }
}
