// One cluster serves these suites in turn. Each leaves it healthy.
import './overlay.suite';
import './api.suite';
import './faults.suite';
import './collector.suite';
import './recovery.suite';
