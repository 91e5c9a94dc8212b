package dev.semel.spring.it;

import dev.semel.rig.Tier;
import org.junit.jupiter.api.Tag;

/** The same for an application whose mapper renames fields and leaves nulls out. */
@Tag(Tier.QUICK)
class CustomisedMapperTest extends OperationTypesTest {
  @Override
  boolean isCustomised() {
    return true;
  }
}
