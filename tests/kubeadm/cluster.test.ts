// One cluster serves these suites in turn. Each leaves it healthy, except the last.
import './overlay.suite';
import './api.suite';
import './faults.suite';
import './collector.suite';
